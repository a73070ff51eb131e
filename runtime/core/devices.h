// Which device a call runs on. No operator but a copy moves elements between devices.
#pragma once

#include "runtime/core/check.h"
#include "wick/tensor.h"

namespace wick {

inline void check_same_device(Device a, Device b) {
  if (a != b && !(a.is_cpu() && b.is_cpu())) [[unlikely]] {
    fail("needs its tensors on one device, but they are on ", a, " and ", b,
         "; move one with to()");
  }
}

template <typename... Rest>
Device common_device(const Tensor& first, const Rest&... rest) {
  (check_same_device(first.device(), rest.device()), ...);
  return first.device();
}

/// As in PyTorch, an elementwise operator takes such a tensor beside those of any device.
inline bool is_cpu_number(const Tensor& tensor) {
  return tensor.device().is_cpu() && tensor.dim() == 0;
}

/// Like `common_device`, but passes over those.
template <typename... Rest>
Device elementwise_device(const Tensor& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    if (is_cpu_number(first)) {
      return elementwise_device(rest...);
    }
    (check_same_device(first.device(), is_cpu_number(rest) ? first.device() : rest.device()), ...);
  }
  return first.device();
}

/// For a composite, which must leave other backends their own rules: throws if writing `in` to
/// `out` would move it to or from a GPU.
inline void check_stays(const Tensor& out, const Tensor& in) {
  if (out.is_cuda() || in.is_cuda()) {
    check_same_device(out.device(), elementwise_device(out, in));
  }
}

}  // namespace wick
