// What Wick and libtorch spell differently.
#pragma once

#ifdef BENCH_LIBTORCH

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/quantized/PackedParams.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/profiler_kineto.h>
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

inline auto int8_linear(const at::Tensor& weight, const at::Tensor& bias) {
  using Packed = c10::intrusive_ptr<LinearPackedParamsBase>;
  auto& dispatcher = c10::Dispatcher::singleton();
  torch::jit::Stack stack{weight, bias};
  dispatcher.findSchemaOrThrow("quantized::linear_prepack", "").callBoxed(stack);
  return [op = dispatcher.findSchemaOrThrow("quantized::linear_dynamic", "")
                   .typed<at::Tensor(at::Tensor, const Packed&, bool)>(),
          packed = stack[0].toCustomClass<LinearPackedParamsBase>()](const at::Tensor& x) {
    return op.call(x, packed, true);
  };
}

struct EmptyCallback {
  ~EmptyCallback() { at::removeCallback(handle); }

  at::CallbackHandle handle = at::addThreadLocalCallback(at::RecordFunctionCallback(
      [](const at::RecordFunction&) { return std::unique_ptr<at::ObserverContext>(); },
      [](const at::RecordFunction&, at::ObserverContext*) {}));
};

struct Profiling {
  Profiling() {
    using namespace torch::profiler::impl;
    const ProfilerConfig config(ProfilerState::KINETO);
    torch::autograd::profiler::prepareProfiler(config, {ActivityType::CPU});
    torch::autograd::profiler::enableProfiler(config, {ActivityType::CPU});
  }
  ~Profiling() { torch::autograd::profiler::disableProfiler(); }
};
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

inline auto int8_linear(const wick::Tensor& weight, const wick::Tensor& bias) {
  return [packed = wick::quantized::linear_prepack(weight, bias)](const wick::Tensor& x) {
    return wick::quantized::linear_dynamic(x, packed, true);
  };
}

struct EmptyCallback {
  wick::CallbackGuard guard{{.start = [](const wick::Call&) {}, .end = [](const wick::Call&) {}}};
};

using Profiling = wick::Profiler;
}  // namespace bench

#endif
