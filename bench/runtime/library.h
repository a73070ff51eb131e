// What Wick and libtorch spell differently.
#pragma once

#ifdef BENCH_LIBTORCH

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>
#include <torch/types.h>

namespace lib = at;

namespace bench {
inline auto no_op() {
  static torch::Library library(torch::Library::DEF, "bench", std::nullopt, __FILE__, __LINE__);
  static const auto op = [] {
    library.def("no_op(Tensor x) -> Tensor").impl("no_op", torch::kCPU, [](const at::Tensor& x) {
      return x;
    });
    // Otherwise each call would box its arguments for libtorch's fallback.
    library.impl("no_op", c10::DispatchKey::Autograd, torch::CppFunction::makeFallthrough());
    return c10::Dispatcher::singleton()
        .findSchemaOrThrow("bench::no_op", "")
        .typed<at::Tensor(const at::Tensor&)>();
  }();
  return op;
}
}  // namespace bench

#else

#include <wick/wick.h>

namespace lib = wick;

namespace bench {
inline auto no_op() {
  static wick::Library library("bench", wick::DispatchKey::CPU);
  static const auto op = [] {
    library.def("no_op(Tensor x) -> Tensor").impl("no_op", [](const wick::Tensor& x) { return x; });
    return wick::operator_named("bench::no_op").typed<wick::Tensor(const wick::Tensor&)>();
  }();
  return op;
}
}  // namespace bench

#endif
