// The schema that torch.library.custom_op infers from a function's annotations.
#pragma once

#include <string>

#include "schema/sources/python_values.h"

namespace wick::schema {

struct Inferred {
  std::string signature;  ///< "(Tensor x) -> Tensor"
  std::string problem;    ///< why there is none
};

/// `mutated` is the value of `mutates_args`.
Inferred infer_signature(PythonEvaluator& evaluator, const PythonValue& function,
                         const PythonValue& mutated);

}  // namespace wick::schema
