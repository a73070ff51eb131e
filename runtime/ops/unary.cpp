#include <numbers>

#include "runtime/cpu/elementwise.h"
#include "runtime/cpu/math.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

ScalarType numeric(const Tensor& self) {
  require(self.dtype() != kBool, "does not work on bool tensors");
  return self.dtype();
}

/// For functions that turn integers into floats.
template <typename Function>
Tensor real(const Tensor& self, const Function& function) {
  return cpu::map_floating(floating(self.dtype()), function, self);
}

template <typename Function>
Tensor to_whole(const Tensor& self, const Function& function) {
  return is_floating_point(numeric(self)) ? real(self, function) : self.clone();
}

/// Falls back on `functional` for the dtypes whose rules take more care.
template <typename Function>
Tensor in_place(const Tensor& self, const Function& function, Tensor (*functional)(const Tensor&)) {
  if (!self.is_floating_point()) {
    return write_in_place(self, functional(self));
  }
  check_writable(self, self);
  self.bump_version();
  visit_floating(self.dtype(), [&]<typename T>() { cpu::map_into<T>(self, function, self); });
  return self;
}

constexpr auto kTanh = [](auto x) { return math::tanh(x); };
constexpr auto kSigmoid = [](auto x) { return math::sigmoid(x); };
constexpr auto kRelu = [](auto x) { return x < 0 ? 0 : x; };

bool uses_tanh(std::string_view approximate) {
  require(approximate == "none" || approximate == "tanh", "approximate is '", approximate,
          "', not 'none' or 'tanh'");
  return approximate == "tanh";
}

constexpr double kRootTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kGeluCubic = 0.044715;

template <typename T>
T gelu_tanh(T x) {
  return math::tanh(T(kRootTwoOverPi) * (x + (T(kGeluCubic) * x * x * x)));
}

}  // namespace

namespace cpu {

Tensor abs(const Tensor& self) {
  return map(numeric(self), [](auto x) { return x < 0 ? -x : x + 0; }, self);
}
Tensor sign(const Tensor& self) {
  return map(self.dtype(), []<typename T>(T x) { return T(x > 0) - T(x < 0); }, self);
}
Tensor neg(const Tensor& self) {
  return map(numeric(self), [](auto x) { return -x; }, self);
}
Tensor ceil(const Tensor& self) {
  return to_whole(self, [](auto x) { return std::ceil(x); });
}
Tensor floor(const Tensor& self) {
  return to_whole(self, [](auto x) { return std::floor(x); });
}
Tensor round(const Tensor& self) {
  return to_whole(self, [](auto x) { return std::rint(x); });
}

Tensor round(const Tensor& self, std::int64_t decimals) {
  if (decimals == 0) {
    return self.round();
  }
  const auto scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return map_floating(
      self.dtype(),
      [=]<typename T>(T x) {
        return decimals < 0 ? std::rint(x / T(scale)) * T(scale)
                            : std::rint(x * T(scale)) / T(scale);
      },
      self);
}

Tensor exp(const Tensor& self) {
  return real(self, [](auto x) { return math::exp(x); });
}
Tensor log(const Tensor& self) {
  return real(self, [](auto x) { return math::log(x); });
}
Tensor sin(const Tensor& self) {
  return real(self, [](auto x) { return std::sin(x); });
}
Tensor cos(const Tensor& self) {
  return real(self, [](auto x) { return std::cos(x); });
}
Tensor erf(const Tensor& self) {
  return real(self, [](auto x) { return math::erf(x); });
}
Tensor sqrt(const Tensor& self) {
  return real(self, [](auto x) { return std::sqrt(x); });
}
Tensor rsqrt(const Tensor& self) {
  return real(self, [](auto x) { return 1 / std::sqrt(x); });
}
Tensor reciprocal(const Tensor& self) {
  return real(self, [](auto x) { return 1 / x; });
}

Tensor tanh(const Tensor& self) { return real(self, kTanh); }
Tensor tanh_(const Tensor& self) { return in_place(self, kTanh, tanh); }
Tensor tanh_backward(const Tensor& grad_output, const Tensor& output) {
  return map_floating(
      output.dtype(), [](auto grad, auto y) { return grad * (1 - (y * y)); }, grad_output, output);
}

Tensor sigmoid(const Tensor& self) { return real(self, kSigmoid); }
Tensor sigmoid_(const Tensor& self) { return in_place(self, kSigmoid, sigmoid); }
Tensor sigmoid_backward(const Tensor& grad_output, const Tensor& output) {
  return map_floating(
      output.dtype(), [](auto grad, auto y) { return grad * (1 - y) * y; }, grad_output, output);
}

Tensor relu(const Tensor& self) { return map(numeric(self), kRelu, self); }
Tensor relu_(const Tensor& self) { return in_place(self, kRelu, relu); }
Tensor threshold_backward(const Tensor& grad_output, const Tensor& self, const Scalar& threshold) {
  return map_floating(
      self.dtype(),
      [edge = threshold.to<double>()]<typename T>(T grad, T x) { return x <= T(edge) ? 0 : grad; },
      grad_output, self);
}

Tensor leaky_relu(const Tensor& self, const Scalar& negative_slope) {
  return map_floating(
      self.dtype(),
      [slope = negative_slope.to<double>()]<typename T>(T x) { return x > 0 ? x : x * T(slope); },
      self);
}

Tensor silu(const Tensor& self) {
  return map_floating(self.dtype(), [](auto x) { return x * math::sigmoid(x); }, self);
}
Tensor silu_backward(const Tensor& grad_output, const Tensor& self) {
  const auto slope = [](auto grad, auto x) {
    const auto gate = math::sigmoid(x);
    return grad * gate * (1 + (x * (1 - gate)));
  };
  return map_floating(self.dtype(), slope, grad_output, self);
}

Tensor gelu(const Tensor& self, std::string_view approximate) {
  if (uses_tanh(approximate)) {
    return map_floating(self.dtype(), [](auto x) { return x / 2 * (1 + gelu_tanh(x)); }, self);
  }
  return map_floating(self.dtype(), [](auto x) { return x * math::normal_below(x); }, self);
}

Tensor gelu_backward(const Tensor& grad_output, const Tensor& self, std::string_view approximate) {
  const auto approximated = []<typename T>(T grad, T x) {
    const T gate = gelu_tanh(x);
    return grad / 2 *
           (1 + gate +
            (x * (1 - (gate * gate)) * T(kRootTwoOverPi) * (1 + (T(3 * kGeluCubic) * x * x))));
  };
  const auto exact = []<typename T>(T grad, T x) {
    return grad * (math::normal_below(x) +
                   (x * T(kRootTwoOverPi / 2) * math::exp_of_negative(x * x / -2)));
  };
  return uses_tanh(approximate) ? map_floating(self.dtype(), approximated, grad_output, self)
                                : map_floating(self.dtype(), exact, grad_output, self);
}

Tensor elu(const Tensor& self, const Scalar& alpha, const Scalar& scale,
           const Scalar& input_scale) {
  const auto above = scale.to<double>();
  const auto below = alpha.to<double>() * above;
  const auto inner = input_scale.to<double>();
  return map_floating(
      self.dtype(),
      [=]<typename T>(T x) { return x < 0 ? math::expm1(x * T(inner)) * T(below) : x * T(above); },
      self);
}

Tensor elu_backward(const Tensor& grad_output, const Scalar& alpha, const Scalar& scale,
                    const Scalar& input_scale, bool is_result, const Tensor& self_or_result) {
  const auto above = scale.to<double>();
  const auto below = alpha.to<double>() * above;
  const auto inner = input_scale.to<double>();
  const auto slope = [=]<typename T>(T grad, T x) {
    const T negative = T(inner) * (is_result ? x + T(below) : T(below) * math::exp(x * T(inner)));
    return grad * (x <= 0 ? negative : T(above));
  };
  return map_floating(self_or_result.dtype(), slope, grad_output, self_or_result);
}

}  // namespace cpu

Tensor composite::celu(const Tensor& self, const Scalar& alpha) {
  require(alpha.to<double>() != 0, "alpha cannot be 0");
  return self.elu(alpha, 1, 1 / alpha.to<double>());
}

}  // namespace wick
