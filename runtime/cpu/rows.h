// Operators along a dimension work on contiguous rows, which on the CPU are of a compute type.
#pragma once

#include "runtime/core/dtypes.h"
#include "runtime/core/layout.h"
#include "runtime/cpu/vectors.h"

namespace wick::cpu {

/// `tensor` itself, if it is contiguous and of a compute type.
inline Tensor computable(const Tensor& tensor) {
  const auto dtype = compute_type(tensor.dtype());
  return tensor.is_contiguous() && tensor.dtype() == dtype ? tensor : tensor.to(dtype, false, true);
}

inline Tensor as_dtype(const Tensor& tensor, ScalarType dtype) {
  return tensor.dtype() == dtype ? tensor : tensor.to(dtype);
}

/// What a loop stores a result of `dtype` as: the GPU's round it themselves.
constexpr ScalarType result_storage(ScalarType dtype, Device device) {
  return device.is_cpu() ? compute_type(dtype) : dtype;
}

/// A tensor with the dimensions in `mask` moved to the end, so that each row runs along them.
struct Rows {
  Rows(const Tensor& tensor, std::uint64_t mask);

  /// A tensor with a row of `row_length` for each of these, and that is ready for `restore`.
  [[nodiscard]] Tensor allocate_rows(std::int64_t row_length, ScalarType dtype) const;
  /// Moves the last dimension of `rows` back to `dim`.
  [[nodiscard]] Tensor restore(const Tensor& rows, std::int64_t dim, ScalarType dtype) const;

  /// Calls `visit(index, row)` with each row, in parallel.
  template <typename T, typename Visit>
  void each(const Visit& visit) const {
    const auto* first = data.data_ptr<T>();
    parallel_for(count, length, [&](std::int64_t begin, std::int64_t end) {
      for (auto row = begin; row < end; ++row) {
        visit(row, first + (row * length));
      }
    });
  }

  Tensor data;
  Dims outer;  ///< the sizes of the other dimensions
  std::int64_t count = 1;
  std::int64_t length = 1;
};

inline std::uint64_t mask_of(const Tensor& tensor, std::int64_t dim) {
  return dim_mask(dim, tensor.dim());
}

/// No dimension at all stands for every one.
inline std::uint64_t reduction_mask(IntArrayRef dims, std::int64_t rank) {
  return dims.empty() ? ~std::uint64_t{0} : dim_mask(dims, rank);
}

Dims reduced_sizes(IntArrayRef sizes, std::uint64_t mask, bool keepdim);

}  // namespace wick::cpu
