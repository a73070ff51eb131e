#include <algorithm>
#include <numeric>

#include "runtime/cpu/math.h"
#include "runtime/cpu/rows.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

using cpu::Total;

/// `self` in the dtype that its sum has.
Tensor summand(const Tensor& self, std::optional<ScalarType> dtype) {
  return cpu::as_dtype(self, dtype.value_or(self.is_floating_point() ? self.dtype() : kLong));
}

/// In pieces of a fixed size, so that the result does not depend on the number of threads.
template <typename T>
Total<T> sum_row(const T* row, std::int64_t length) {
  if (length <= cpu::kGrain) {
    return cpu::vectorized<T>([=] { return cpu::sum_of(row, length); });
  }
  std::vector<Total<T>> pieces(static_cast<std::size_t>(((length - 1) / cpu::kGrain) + 1));
  cpu::parallel_for(std::ssize(pieces), cpu::kGrain, [&](std::int64_t begin, std::int64_t end) {
    for (auto i = begin; i < end; ++i) {
      pieces[static_cast<std::size_t>(i)] =
          sum_row(row + (i * cpu::kGrain), std::min(cpu::kGrain, length - (i * cpu::kGrain)));
    }
  });
  return std::accumulate(pieces.begin(), pieces.end(), Total<T>{0});
}

/// Adds up the rows of a matrix, which saves transposing it.
template <typename T>
void sum_columns(const T* matrix, std::int64_t height, std::int64_t width, T* out) {
  cpu::parallel_for(width, height, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Total<T>> totals(static_cast<std::size_t>(end - begin));
    auto* total = totals.data();
    cpu::vectorized<T>([=] {
      for (std::int64_t row = 0; row < height; ++row) {
#pragma omp simd
        for (auto i = begin; i < end; ++i) {
          total[i - begin] += matrix[(row * width) + i];
        }
      }
    });
    std::ranges::transform(totals, out + begin, [](auto value) { return static_cast<T>(value); });
  });
}

std::int64_t reduced_count(const Tensor& self, std::uint64_t mask) {
  return checked_numel(cpu::reduced_sizes(self.sizes(), ~mask, false));
}

template <typename T>
T extreme_of(const T* row, std::int64_t length, bool is_greatest) {
  return cpu::vectorized<T>([=] {
    // A sum of squares is NaN only if a term is.
    if (const auto squares = cpu::fold(row, std::is_integral_v<T> ? 0 : length, T{0}, std::plus(),
                                       [](auto x) { return x * x; });
        math::is_nan(squares)) {
      return squares;
    }
    return is_greatest ? cpu::greatest_of(row, length) : cpu::least_of(row, length);
  });
}

/// The greatest or least element of each row, or NaN if it has one; and, if wanted, where that
/// first is.
std::tuple<Tensor, Tensor> extremes(const Tensor& self, std::uint64_t mask, bool keepdim,
                                    bool is_greatest, bool wants_places = true) {
  const cpu::Rows rows(self, mask);
  require(rows.length > 0, "there is no element to choose from in a tensor of sizes ",
          self.sizes());
  const auto values = allocate(cpu::reduced_sizes(self.sizes(), mask, keepdim), rows.data.dtype());
  const auto indices = allocate(values.sizes(), kLong);
  auto* index = indices.data_ptr<std::int64_t>();
  visit_compute(self.dtype(), [&]<typename T>() {
    auto* value = values.data_ptr<T>();
    rows.each<T>([&](std::int64_t at, const T* row) {
      const T best = value[at] = extreme_of(row, rows.length, is_greatest);
      if (wants_places) {
        const T* last = row + rows.length - 1;
        index[at] = (math::is_nan(best) ? std::find_if(row, last, math::is_nan<T>)
                                        : std::find(row, last, best)) -
                    row;
        value[at] = row[index[at]];
      }
    });
  });
  return {cpu::as_dtype(values, self.dtype()), indices};
}

std::uint64_t mask_or_all(const Tensor& self, std::optional<std::int64_t> dim) {
  return dim ? cpu::mask_of(self, *dim) : ~std::uint64_t{0};
}

}  // namespace

Tensor cpu::sum(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
                std::optional<ScalarType> dtype) {
  const auto mask = reduction_mask(dim.value_or(IntArrayRef()), self.dim());
  const auto input = summand(self, dtype);
  const auto out =
      allocate(reduced_sizes(self.sizes(), mask, keepdim), compute_type(input.dtype()));
  const bool is_leading = (mask & (mask + 1)) == 0 && out.numel() > 1;
  visit_compute(input.dtype(), [&]<typename T>() {
    auto* totals = out.data_ptr<T>();
    if (is_leading) {
      sum_columns(computable(input).data_ptr<T>(), self.numel() / out.numel(), out.numel(), totals);
    } else {
      const Rows rows(input, mask);
      rows.each<T>([&](std::int64_t at, const T* row) {
        totals[at] = static_cast<T>(sum_row(row, rows.length));
      });
    }
  });
  return as_dtype(out, input.dtype());
}

Tensor unreduce(const Tensor& reduced, IntArrayRef sizes, IntArrayRef dims) {
  return reduced.reshape(
      cpu::reduced_sizes(sizes, cpu::reduction_mask(dims, std::ssize(sizes)), true));
}

Tensor composite::sum_to_size(const Tensor& self, IntArrayRef size) {
  const auto added = self.dim() - std::ssize(size);
  require(added >= 0 && broadcast_sizes(size, self.sizes()) == self.sizes(), "the sizes ", size,
          " do not broadcast to ", self.sizes());
  Dims dims;
  for (std::int64_t dim = 0; dim < self.dim(); ++dim) {
    if (dim < added || size[dim - added] != self.sizes()[dim]) {
      dims.push_back(dim);
    }
  }
  return dims.size() == 0 ? self : self.sum(dims, true).view(size);
}

Tensor composite::mean(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
                       std::optional<ScalarType> dtype) {
  const auto type = dtype.value_or(self.dtype());
  require(is_floating_point(type), "needs a floating-point dtype, not ", type);
  const auto count =
      reduced_count(self, cpu::reduction_mask(dim.value_or(IntArrayRef()), self.dim()));
  return (self.sum(dim, keepdim, compute_type(type)) / count).to(type);
}

Tensor composite::var(const Tensor& self, OptionalIntArrayRef dim,
                      const std::optional<Scalar>& correction, bool keepdim) {
  const auto input = widened(self);
  const auto count =
      reduced_count(self, cpu::reduction_mask(dim.value_or(IntArrayRef()), self.dim()));
  const auto freedom =
      std::max(static_cast<double>(count) - correction.value_or(1).to<double>(), 0.0);
  return ((input - input.detach().mean(dim, true)).pow(2).sum(dim, keepdim) / freedom)
      .to(self.dtype());
}

Tensor composite::any(const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  // Here, unlike in a sum, an empty list is no dimension.
  const auto found = dim && dim->empty() ? self.ne(0) : self.ne(0).sum(dim, keepdim).ne(0);
  return found.to(self.dtype() == kByte ? kByte : kBool);
}

Tensor cpu::amax(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return std::get<0>(extremes(self, reduction_mask(dim, self.dim()), keepdim, true, false));
}
Tensor cpu::amin(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return std::get<0>(extremes(self, reduction_mask(dim, self.dim()), keepdim, false, false));
}
std::tuple<Tensor, Tensor> cpu::max(const Tensor& self, std::int64_t dim, bool keepdim) {
  return extremes(self, mask_of(self, dim), keepdim, true);
}
std::tuple<Tensor, Tensor> cpu::min(const Tensor& self, std::int64_t dim, bool keepdim) {
  return extremes(self, mask_of(self, dim), keepdim, false);
}
Tensor cpu::argmax(const Tensor& self, std::optional<std::int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, mask_or_all(self, dim), keepdim, true));
}
Tensor cpu::argmin(const Tensor& self, std::optional<std::int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, mask_or_all(self, dim), keepdim, false));
}

Tensor extreme_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                        IntArrayRef dims) {
  const auto is_chosen = self == unreduce(result, self.sizes(), dims);
  return unreduce(grad, self.sizes(), dims) / is_chosen.sum(dims, true) * is_chosen;
}

Tensor cpu::cumsum(const Tensor& self, std::int64_t dim, std::optional<ScalarType> dtype) {
  const auto input = summand(self, dtype);
  const Rows rows(input, mask_of(self, dim));
  const auto out = rows.allocate_rows(rows.length, rows.data.dtype());
  visit_compute(input.dtype(), [&]<typename T>() {
    auto* sums = out.data_ptr<T>();
    rows.each<T>([&](std::int64_t at, const T* row) {
      Total<T> total = 0;
      for (std::int64_t i = 0; i < rows.length; ++i) {
        sums[(at * rows.length) + i] = static_cast<T>(total += row[i]);
      }
    });
  });
  return rows.restore(out, dim, input.dtype());
}

Tensor cumsum_gradient(const Tensor& grad, std::int64_t dim) {
  if (grad.numel() <= 1) {
    return grad;
  }
  const auto backwards = arange(grad.size(dim) - 1, -1, -1, grad.device());
  return grad.index_select(dim, backwards).cumsum(dim).index_select(dim, backwards);
}

}  // namespace wick
