// The graph of StableHLO operations, and running it.
#pragma once

#include "lazy.h"

namespace lazy {

using wick::Tensor;
using Sizes = std::vector<std::int64_t>;

struct Node;
using Value = std::shared_ptr<Node>;

/// An operation; or, once it has `data`, an argument of the graphs that use it.
struct Node {
  std::string form;  ///< in StableHLO, with a `%` for each input
  std::vector<Value> inputs;
  Sizes sizes;
  wick::ScalarType dtype = wick::kFloat;
  /// This example's stand-in for a compiler's code: the operation on the CPU.
  std::function<Tensor(wick::TensorList)> run;
  Tensor data = {};  ///< on the CPU, and never written to
  int depth = 0;
};

Value from_data(const Tensor& data);
Value make(Node node);

Module module_for(const Value& root);
/// Graphs of one shape share what was compiled, whatever their data.
Tensor evaluate(const Value& root);

void count(const std::string& name);

}  // namespace lazy
