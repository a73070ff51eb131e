// Errors inside the runtime. The dispatcher adds the operator's name, so messages leave it out.
#pragma once

#include <sstream>

#include "wick/types.h"

namespace wick {

namespace detail {
inline std::ostream& operator<<(std::ostream& out, const Dims& dims) {
  return wick::operator<<(out, IntArrayRef(dims));
}

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_with(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}
}  // namespace detail

/// Throws an Error made of `parts`.
template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  // Literals decay, so that few copies of the function are compiled.
  detail::fail_with<std::decay_t<const Parts&>...>(parts...);
}

template <typename... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) [[unlikely]] {
    fail(parts...);
  }
}

}  // namespace wick
