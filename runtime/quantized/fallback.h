#pragma once

#include "wick/dispatch.h"

namespace wick::quantized {

/// The fallback under QuantizedCPU. It makes views of a tensor that has one scale, and refuses the
/// rest.
void only_views(const Operator& op, DispatchKeySet keys, Stack& stack);

}  // namespace wick::quantized
