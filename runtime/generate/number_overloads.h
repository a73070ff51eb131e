// C++ converts a number to `bool` sooner than to a class. So with only
//
//   Tensor var(bool unbiased);
//   Tensor var(OptionalIntArrayRef dim);
//
// `x.var(1)` would be the variance of all elements. Wherever two overloads compete in this way, a
// template takes the number, and passes it on to the overload that wants one.
#pragma once

#include "runtime/generate/signature.h"

namespace wick::generate {

struct NumberOverload {
  Parameters parameters;  ///< one of them has the type `Number`
  std::string arguments;  ///< for the call that it passes on
};

/// The template that `own` needs, if `rival` would take a number that is meant for it.
std::optional<NumberOverload> number_overload(Parameters own, const Parameters& rival);

}  // namespace wick::generate
