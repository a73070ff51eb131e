// C++ converts a number to `bool` sooner than to a class. So with only
//
//   Tensor var(bool unbiased);
//   Tensor var(OptionalIntArrayRef dim);
//
// `x.var(1)` and `x.var({1})` would be the variance of all elements. Wherever two overloads compete
// in this way, further ones take a number or a braced list, and pass it on to the one that wants
// it.
#pragma once

#include "runtime/generate/signature.h"

namespace wick::generate {

struct NumberOverload {
  Parameters parameters;
  std::string arguments;  ///< for the call that it passes on
};

/// What `own` needs, if `rival` would take a number that is meant for it.
std::vector<NumberOverload> number_overloads(Parameters own, const Parameters& rival);

}  // namespace wick::generate
