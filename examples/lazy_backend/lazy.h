// A backend in the manner of PyTorch/XLA. Operators on its tensors only add to a graph, which runs
// when a value is needed.
#pragma once

#include <wick/wick.h>

namespace lazy {

wick::Device device();

/// An operator's name, such as "aten::celu", counts how often it was lowered, and "cpu:aten::sort"
/// how often it fell back. "compiled" and "executed" count graphs.
std::map<std::string, std::int64_t> counters();
void reset_counters();

/// The pending graph of a tensor, and what to pass to its `main`.
struct Module {
  std::string stablehlo;
  std::vector<wick::Tensor> arguments;
};
Module module_of(const wick::Tensor& tensor);

}  // namespace lazy
