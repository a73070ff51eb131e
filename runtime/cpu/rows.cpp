#include "runtime/cpu/rows.h"

namespace wick::cpu {

Rows::Rows(const Tensor& tensor, std::uint64_t mask) {
  Dims kept;
  Dims moved;
  bool is_in_order = true;
  for (std::int64_t dim = 0; dim < tensor.dim(); ++dim) {
    const auto size = tensor.sizes()[dim];
    if (has_dim(mask, dim)) {
      moved.push_back(dim);
      length *= size;
    } else {
      is_in_order = is_in_order && moved.size() == 0;
      kept.push_back(dim);
      outer.push_back(size);
      count *= size;
    }
  }
  data = is_in_order ? tensor : tensor.permute(joined(kept, moved));
  data = tensor.is_cuda() ? data.contiguous() : computable(data);
}

Tensor Rows::allocate_rows(std::int64_t row_length, ScalarType dtype) const {
  return allocate(data.dim() == 0 ? Dims() : joined(outer, row_length), dtype, data.device());
}

Tensor Rows::restore(const Tensor& rows, std::int64_t dim, ScalarType dtype) const {
  const auto last = std::ssize(outer);
  const auto place = wrap_dim(dim, rows.dim());
  if (place == last) {
    return as_dtype(rows, dtype);
  }
  Dims order;
  for (std::int64_t i = 0; i <= last; ++i) {
    order.push_back(i == place ? last : i - static_cast<std::int64_t>(i > place));
  }
  return rows.permute(order).to(dtype, false, true);
}

Dims reduced_sizes(IntArrayRef sizes, std::uint64_t mask, bool keepdim) {
  Dims left;
  for (std::int64_t dim = 0; dim < std::ssize(sizes); ++dim) {
    if (keepdim || !has_dim(mask, dim)) {
      left.push_back(has_dim(mask, dim) ? 1 : sizes[dim]);
    }
  }
  return left;
}

}  // namespace wick::cpu
