// Applying a functor of ops/functors.h to tensors, on the CPU or on a GPU.
#pragma once

#include "runtime/cpu/elementwise.h"
#include "runtime/cuda/loops.h"
#include "runtime/ops/functors.h"

namespace wick {

/// Sets each element of `out` to `function` of those of `inputs`, computed as for `dtype`.
template <typename Function, typename... Inputs>
void map_into(const Tensor& out, ScalarType dtype, const Function& function,
              const Inputs&... inputs) {
  const auto run = [&]<typename T>() {
    if (out.device().is_cpu()) [[likely]] {
      cpu::map_into<T>(out, function, inputs...);
    } else {
      cuda::map_into(out, {&inputs...}, cuda::Erased::of<functor::All>(function),
                     scalar_type_of<T>(), functor::kIsTest<Function>);
    }
  };
  if constexpr (functor::kTakesIntegers<Function>) {
    visit_compute(dtype, run);
  } else {
    visit_floating(dtype, run);
  }
}

template <typename... Rest>
Tensor allocate_broadcast(ScalarType dtype, const Tensor& first, const Rest&... rest) {
  const auto device = elementwise_device(first, rest...);
  if (((rest.dim() == 0 || rest.sizes() == first.sizes()) && ...)) {
    return allocate(first.sizes(), dtype, device);
  }
  // NOLINTNEXTLINE(misc-const-correctness): there may be no rest
  Dims sizes = first.sizes();
  ((sizes = broadcast_sizes(sizes, rest.sizes())), ...);
  return allocate(sizes, dtype, device);
}

/// A new tensor of `dtype`.
template <typename Function, typename... Inputs>
Tensor map(ScalarType dtype, const Function& function, const Inputs&... inputs) {
  auto out = allocate_broadcast(dtype, inputs...);
  map_into(out, dtype, function, inputs...);
  return out;
}

/// `in` rounded to `dtype`, if converting it straight to the compute type would skip that.
inline Tensor rounded(const Tensor& in, ScalarType dtype) {
  return in.dtype() == dtype || dtype == compute_type(dtype) ? in : in.to(dtype);
}

/// A bool tensor from a `test` that is made in `dtype`.
template <typename Test, typename... Inputs>
Tensor map_test(ScalarType dtype, const Test& test, const Inputs&... inputs) {
  auto out = allocate_broadcast(kBool, inputs...);
  map_into(out, dtype, test, rounded(inputs, dtype)...);
  return out;
}

/// Copies and converts between any two devices, with broadcasting and no checks.
inline void copy_elements(const Tensor& out, const Tensor& in, bool non_blocking = false) {
  if (out.device().is_cpu() && in.device().is_cpu()) [[likely]] {
    cpu::copy_elements(out, in);
  } else {
    cuda::copy(out, in, non_blocking);
  }
}

}  // namespace wick
