#include "runtime/generated/kernels.h"
#include "runtime/ops/elementwise.h"

namespace wick {
namespace {

template <typename Test>
Tensor test_pairs(const Tensor& self, const Tensor& other, const Test& test) {
  return map_test(result_type(self, other), test, self, other);
}

/// Each element's column less its row.
Tensor diagonals(const Tensor& self) {
  require(self.dim() >= 2, "needs at least 2 dimensions, but the sizes are ", self.sizes());
  return arange(self.size(-1), self.device()) - arange(self.size(-2), self.device()).unsqueeze(1);
}

}  // namespace

Tensor native::eq(const Tensor& self, const Tensor& other) {
  return test_pairs(self, other, functor::Equal());
}
Tensor native::ne(const Tensor& self, const Tensor& other) {
  return test_pairs(self, other, functor::NotEqual());
}
Tensor native::lt(const Tensor& self, const Tensor& other) {
  return test_pairs(self, other, functor::Less());
}
Tensor native::le(const Tensor& self, const Tensor& other) {
  return test_pairs(self, other, functor::LessOrEqual());
}

Tensor native::isclose(const Tensor& self, const Tensor& other, double rtol, double atol,
                       bool equal_nan) {
  require(self.dtype() == other.dtype(), "the dtypes ", self.dtype(), " and ", other.dtype(),
          " differ");
  require(rtol >= 0 && atol >= 0, "the tolerances ", rtol, " and ", atol, " cannot be negative");
  const functor::IsClose is_close{.rtol = rtol, .atol = atol, .equal_nan = equal_nan};
  return map_test(self.dtype(), is_close, self, other);
}

Tensor native::where(const Tensor& condition, const Tensor& self, const Tensor& other) {
  require(condition.dtype() == kBool, "the condition must be bool, not ", condition.dtype());
  return map(result_type(self, other), functor::Where(), condition, self, other);
}

Tensor composite::masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value) {
  require(value.dim() == 0, "the value must have no dimensions, but has the sizes ", value.sizes());
  return wick::where(mask, value.to(self.dtype()), self);
}

Tensor composite::tril(const Tensor& self, std::int64_t diagonal) {
  return self.masked_fill(diagonals(self) > diagonal, 0);
}
Tensor composite::triu(const Tensor& self, std::int64_t diagonal) {
  return self.masked_fill(diagonals(self) < diagonal, 0);
}

Tensor native::maximum(const Tensor& self, const Tensor& other) {
  const auto dtype = result_type(self, other);
  return map(dtype, functor::Maximum(), rounded(self, dtype), rounded(other, dtype));
}

Tensor native::minimum(const Tensor& self, const Tensor& other) {
  const auto dtype = result_type(self, other);
  return map(dtype, functor::Minimum(), rounded(self, dtype), rounded(other, dtype));
}

Tensor native::clamp(const Tensor& self, const std::optional<Tensor>& min,
                     const std::optional<Tensor>& max) {
  require(min || max, "needs a min or a max");
  const auto raised = min ? self.maximum(*min) : self;
  return max ? raised.minimum(*max) : raised;
}

Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const Tensor& min, const Tensor& max,
                      int input) {
  const auto low = min.defined() ? min : wrapped(Scalar(-HUGE_VAL));
  const auto high = max.defined() ? max : wrapped(Scalar(HUGE_VAL));
  // An element that equals a bound shares the gradient with it, unless the bounds are equal too.
  const auto at_low = (self == low).logical_and(low < high);
  const auto at_high = (self == high).logical_and(low < high);
  const auto shared = where(at_low.logical_or(at_high), grad / 2, grad);
  if (input == 0) {
    return shared.masked_fill((self < low).logical_or(self > high), 0);
  }
  if (!min.defined() || !max.defined()) {
    return shared.masked_fill(input == 1 ? self > low : self < high, 0);
  }
  const auto is_past = (input == 1 ? self < low : self > high).logical_and(low <= high);
  return where(is_past.logical_or(input == 1 ? at_low : at_high.logical_or(high < low)), shared, 0);
}

Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const std::optional<Scalar>& min,
                      const std::optional<Scalar>& max) {
  const auto above = min ? where(self > *min, grad, 0) : grad;
  return max ? where(self < *max, above, 0) : above;
}

}  // namespace wick
