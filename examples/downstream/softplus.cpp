// An operator of your own, with a CPU kernel and a gradient.

#include <wick/wick.h>

#include <algorithm>
#include <cmath>

namespace {

using wick::Tensor;

Tensor softplus_cpu(const Tensor& self, const wick::Scalar& beta) {
  const auto in = self.contiguous();
  auto out = wick::empty_like(in);
  const auto* values = in.data_ptr<float>();
  std::transform(values, values + in.numel(), out.data_ptr<float>(), [b = beta.toFloat()](float x) {
    return (std::max(b * x, 0.0F) + std::log1p(std::exp(-std::abs(b * x)))) / b;
  });
  return out;
}

Tensor softplus_autograd(const Tensor& self, const wick::Scalar& beta) {
  static const auto op = wick::operator_named("demo::softplus").typed<decltype(softplus_cpu)>();
  const auto result = [&] {
    const wick::NoGradGuard no_grad;
    return op.call(self, beta);
  }();
  const auto backward = [saved = wick::autograd::SavedTensor(self), beta](wick::TensorList grads) {
    return std::vector{grads[0] * (saved.get() * beta).sigmoid()};
  };
  return wick::autograd::custom_function("demo::softplus", {self}, {result}, backward)[0];
}

}  // namespace

WICK_LIBRARY(demo, m) { m.def("softplus(Tensor self, Scalar beta=1) -> Tensor"); }
WICK_LIBRARY_IMPL(demo, CPU, m) { m.impl("softplus", softplus_cpu); }
WICK_LIBRARY_IMPL(demo, Autograd, m) { m.impl("softplus", softplus_autograd); }
