#include <algorithm>

#include "runtime/core/check.h"
#include "wick/tensor.h"

namespace wick {

using indexing::TensorIndex;

Tensor Tensor::index(ArrayRef<TensorIndex> indices) const {
  using enum TensorIndex::Kind;
  const auto count = [&](TensorIndex::Kind kind) {
    return std::ranges::count(indices, kind, &TensorIndex::kind);
  };
  const auto unnamed = dim() - count(Integer) - count(Range);
  require(unnamed >= 0, "index: ", dim() - unnamed, " indices are too many for the sizes ",
          impl().sizes);
  require(count(Rest) <= 1, "index: there can be only one Ellipsis");
  auto view = *this;
  std::int64_t at = 0;
  for (const auto& [kind, slice] : indices) {
    switch (kind) {
      case Integer:
        view = view.select(at, slice.start.value_or(0));
        break;
      case Range:
        view = view.slice(at++, slice.start, slice.stop, slice.step);
        break;
      case NewDim:
        view = view.unsqueeze(at++);
        break;
      case Rest:
        at += unnamed;
        break;
    }
  }
  return view;
}

const Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Tensor& value) const {
  const auto view = index(indices);
  auto source = value;
  while (source.dim() > view.dim() && source.impl().sizes[0] == 1) {
    source = source[0];
  }
  view.copy_(source);
  return *this;
}

const Tensor& Tensor::index_put_(ArrayRef<TensorIndex> indices, const Scalar& value) const {
  index(indices).fill_(value);
  return *this;
}

}  // namespace wick
