// Every operator as a function, and C++'s own operators on tensors. runtime/ops/*.yaml declares
// them; they mean what they mean in PyTorch.
#pragma once

#include "wick/boxing.h"

namespace wick {

/// A linear layer's int8 weight and its bias, from `quantized::linear_prepack`.
struct WICK_API LinearPackedParamsBase : Object {
  static constexpr std::string_view kSchemaName =
      "__torch__.torch.classes.quantized.LinearPackedParamsBase";
};

/// The weights of an LSTM's cell, from `quantized::make_quantized_cell_params_dynamic`.
struct WICK_API CellParamsBase : Object {
  static constexpr std::string_view kSchemaName = "__torch__.torch.classes.rnn.CellParamsBase";
};

namespace quantized {
using PackedWeight = std::shared_ptr<const LinearPackedParamsBase>;
using CellParams = std::shared_ptr<const CellParamsBase>;
}  // namespace quantized

#include "wick/generated/functions.inc"

namespace detail {
template <typename T>
concept Operand = std::same_as<T, Tensor> || std::convertible_to<T, Scalar>;
}  // namespace detail

inline Tensor operator-(const Tensor& a) { return a.neg(); }

Tensor operator+(const Tensor& a, const detail::Operand auto& b) { return a.add(b); }
Tensor operator-(const Tensor& a, const detail::Operand auto& b) { return a.sub(b); }
Tensor operator*(const Tensor& a, const detail::Operand auto& b) { return a.mul(b); }
Tensor operator/(const Tensor& a, const detail::Operand auto& b) { return a.div(b); }
Tensor operator%(const Tensor& a, const detail::Operand auto& b) { return a.remainder(b); }

inline Tensor operator+(const Scalar& a, const Tensor& b) { return b.add(a); }
inline Tensor operator-(const Scalar& a, const Tensor& b) { return rsub(b, a); }
inline Tensor operator*(const Scalar& a, const Tensor& b) { return b.mul(a); }
inline Tensor operator/(const Scalar& a, const Tensor& b) { return b.reciprocal().mul(a); }
inline Tensor operator%(const Scalar& a, const Tensor& b) { return remainder(a, b); }

const Tensor& operator+=(const Tensor& a, const detail::Operand auto& b) { return a.add_(b); }
const Tensor& operator-=(const Tensor& a, const detail::Operand auto& b) { return a.sub_(b); }
const Tensor& operator*=(const Tensor& a, const detail::Operand auto& b) { return a.mul_(b); }
const Tensor& operator/=(const Tensor& a, const detail::Operand auto& b) { return a.div_(b); }

Tensor operator==(const Tensor& a, const detail::Operand auto& b) { return a.eq(b); }
Tensor operator!=(const Tensor& a, const detail::Operand auto& b) { return a.ne(b); }
Tensor operator<(const Tensor& a, const detail::Operand auto& b) { return a.lt(b); }
Tensor operator<=(const Tensor& a, const detail::Operand auto& b) { return a.le(b); }
Tensor operator>(const Tensor& a, const detail::Operand auto& b) { return a.gt(b); }
Tensor operator>=(const Tensor& a, const detail::Operand auto& b) { return a.ge(b); }

inline Tensor operator==(const Scalar& a, const Tensor& b) { return b.eq(a); }
inline Tensor operator!=(const Scalar& a, const Tensor& b) { return b.ne(a); }
inline Tensor operator<(const Scalar& a, const Tensor& b) { return b.gt(a); }
inline Tensor operator<=(const Scalar& a, const Tensor& b) { return b.ge(a); }
inline Tensor operator>(const Scalar& a, const Tensor& b) { return b.lt(a); }
inline Tensor operator>=(const Scalar& a, const Tensor& b) { return b.le(a); }

}  // namespace wick
