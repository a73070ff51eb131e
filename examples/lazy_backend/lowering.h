// From operators to StableHLO.
#pragma once

#include "graph.h"

namespace lazy {

using Arguments = wick::ArrayRef<wick::IValue>;

/// Null for a call that it leaves to the CPU: one with another dtype, or one that is in error.
using Lowering = std::function<Value(Arguments)>;

/// By operator. All are pure: Wick derives the in-place and out forms, and rewrites views.
const std::map<std::string, Lowering>& lowerings();

/// Of a tensor on the device, or of a number on the CPU.
Value value_of(const Tensor& tensor);

}  // namespace lazy
