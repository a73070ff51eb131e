#include <cmath>

#include "runtime/cpu/elementwise.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

void add_into(const Tensor& out, ScalarType dtype, const Tensor& self, const Tensor& other,
              const Scalar& alpha) {
  require(is_floating_point(dtype) || !alpha.is_floating_point(), "alpha is ", alpha,
          ", but must be an integer for tensors of ", dtype);
  visit_compute(dtype, [&]<typename T>() {
    cpu::map_into<T>(
        out, [factor = alpha.to<T>()](T a, T b) { return a + (factor * b); }, self, other);
  });
}

void mul_into(const Tensor& out, ScalarType dtype, const Tensor& self, const Tensor& other) {
  visit_compute(dtype,
                [&]<typename T>() { cpu::map_into<T>(out, std::multiplies(), self, other); });
}

ScalarType type_in_place(const Tensor& self, const Tensor& other) {
  const auto dtype = result_type(self, other);
  require(can_cast(dtype, self.dtype()), "cannot write a ", dtype, " result into a tensor of ",
          self.dtype());
  return dtype;
}

/// The remainder has the sign of `a`. Dividing by -1 is negation, which wraps and does not trap.
template <typename T>
T truncated_rest(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == -1 ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
T truncated_quotient(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == -1 ? -a : a / b;
  } else {
    return std::trunc(a / b);
  }
}

template <typename T>
bool rounds_wrong_way(T rest, T divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

/// As Python's `//`: exact, where flooring the rounded quotient is not.
template <typename T>
T floored_quotient(T a, T b) {
  const T rest = truncated_rest(a, b);
  if constexpr (std::is_integral_v<T>) {
    return truncated_quotient(a, b) - (rounds_wrong_way(rest, b) ? 1 : 0);
  } else {
    return b == 0 ? a / b : std::rint(((a - rest) / b) - (rounds_wrong_way(rest, b) ? 1 : 0));
  }
}

template <typename Function>
Tensor divide(const Tensor& self, const Tensor& other, const Function& function) {
  const auto dtype = result_type(self, other);
  require(dtype != kBool, "does not work on bool tensors");
  const auto divisor = cpu::rounded(other, dtype);
  require(is_floating_point(dtype) || self.numel() == 0 || !divisor.eq(0).any().item<bool>(),
          "integer division by zero");
  return cpu::map(dtype, function, cpu::rounded(self, dtype), divisor);
}

template <typename T>
T power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    if (exponent < 0) {
      return base == 1 || base == -1 ? power<T>(base, exponent & 1) : 0;
    }
    T product = 1;
    for (; exponent > 0; exponent /= 2, base *= base) {
      product *= exponent % 2 == 1 ? base : 1;
    }
    return product;
  } else {
    return std::pow(base, exponent);
  }
}

}  // namespace

Tensor cpu::add(const Tensor& self, const Tensor& other, const Scalar& alpha) {
  auto out = allocate_broadcast(result_type(self, other), self, other);
  add_into(out, out.dtype(), self, other, alpha);
  return out;
}

Tensor cpu::add_(const Tensor& self, const Tensor& other, const Scalar& alpha) {
  add_into(self, type_in_place(self, other), self, prepare_write(self, other), alpha);
  return self;
}

std::vector<Tensor> composite::foreach_add(TensorList self, ScalarList scalars) {
  require(self.size() == scalars.size(), "there are ", self.size(), " tensors and ", scalars.size(),
          " scalars");
  std::vector<Tensor> sums;
  sums.reserve(self.size());
  for (std::size_t i = 0; i < self.size(); ++i) {
    sums.push_back(self[i] + scalars[i]);
  }
  return sums;
}

Tensor composite::sub(const Tensor& self, const Tensor& other, const Scalar& alpha) {
  require(self.dtype() != kBool && other.dtype() != kBool, "does not work on bool tensors");
  return self.add(other, alpha.is_floating_point() ? Scalar(-alpha.to<double>())
                                                   : Scalar(-alpha.to<std::int64_t>()));
}

Tensor cpu::mul(const Tensor& self, const Tensor& other) {
  auto out = allocate_broadcast(result_type(self, other), self, other);
  mul_into(out, out.dtype(), self, other);
  return out;
}

Tensor cpu::mul_(const Tensor& self, const Tensor& other) {
  mul_into(self, type_in_place(self, other), self, prepare_write(self, other));
  return self;
}

Tensor cpu::div(const Tensor& self, const Tensor& other) {
  return map_floating(floating(result_type(self, other)), std::divides(), self, other);
}

Tensor cpu::div(const Tensor& self, const Tensor& other,
                std::optional<std::string_view> rounding_mode) {
  if (!rounding_mode) {
    return self.div(other);
  }
  if (*rounding_mode == "floor") {
    return divide(self, other, [](auto a, auto b) { return floored_quotient(a, b); });
  }
  require(*rounding_mode == "trunc", "rounding_mode is '", *rounding_mode,
          "', not 'trunc' or 'floor'");
  return divide(self, other, [](auto a, auto b) { return truncated_quotient(a, b); });
}

Tensor cpu::remainder(const Tensor& self, const Tensor& other) {
  return divide(self, other, [](auto a, auto b) {
    const auto rest = truncated_rest(a, b);
    return rounds_wrong_way(rest, b) ? rest + b : rest;
  });
}

Tensor cpu::pow(const Tensor& self, const Tensor& exponent) {
  const auto dtype = result_type(self, exponent);
  return map(
      dtype, [](auto a, auto b) { return power(a, b); }, rounded(self, dtype),
      rounded(exponent, dtype));
}

Tensor cpu::pow(const Tensor& self, const Scalar& exponent) {
  const auto number = wrapped(exponent);
  const auto dtype = result_type(self, number);
  const auto value = exponent.to<double>();
  require(is_floating_point(dtype) || value >= 0,
          "an integer cannot be raised to the negative power ", exponent);
  if (value == 2) {
    return map(dtype, [](auto x) { return x * x; }, self);
  }
  if (std::abs(value) == 0.5) {
    return value > 0 ? self.sqrt() : self.rsqrt();
  }
  return self.pow(number);
}

}  // namespace wick
