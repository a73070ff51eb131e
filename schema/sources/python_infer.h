// The schema that torch.library.custom_op infers from a function's annotations.
#pragma once

#include <string>

#include "schema/sources/python_values.h"

namespace wick::schema {

struct Inferred {
  std::string signature;   ///< "(Tensor x) -> Tensor"
  std::string problem;     ///< why there is none
  std::string fault = {};  ///< why PyTorch would refuse the function all the same
};

/// `mutated` and `tags` are the values of `mutates_args` and `tags`.
Inferred infer_signature(PythonEvaluator& evaluator, const PythonValue& function,
                         const PythonValue& mutated, const PythonValue& tags);

}  // namespace wick::schema
