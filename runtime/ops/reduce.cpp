#include <algorithm>
#include <numeric>

#include "runtime/cpu/rows.h"
#include "runtime/cuda/loops.h"
#include "runtime/generated/kernels.h"
#include "runtime/ops/math.h"

namespace wick {
namespace {

using cpu::Total;

ScalarType type_of_sum(const Tensor& self, std::optional<ScalarType> dtype) {
  return dtype.value_or(self.is_floating_point() ? self.dtype() : kLong);
}

/// `self`, converted unless that would change no value as it is added up.
Tensor summand(const Tensor& self, ScalarType dtype) {
  return dtype == compute_type(self.dtype()) ? self : cpu::as_dtype(self, dtype);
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
  require(reduced_count(self, mask) > 0, "there is no element to choose from in a tensor of sizes ",
          self.sizes());
  const auto values = allocate(cpu::reduced_sizes(self.sizes(), mask, keepdim),
                               cpu::result_storage(self.dtype(), self.device()), self.device());
  const auto indices = allocate(values.sizes(), kLong, self.device());
  if (self.is_cuda()) {
    cuda::extremes(values, indices, self, mask, is_greatest);
    return {values, indices};
  }
  const cpu::Rows rows(self, mask);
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

Tensor native::sum(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
                   std::optional<ScalarType> dtype) {
  const auto mask = cpu::reduction_mask(dim.value_or(IntArrayRef()), self.dim());
  const auto type = type_of_sum(self, dtype);
  const auto input = summand(self, type);
  auto out = allocate(cpu::reduced_sizes(self.sizes(), mask, keepdim),
                      cpu::result_storage(type, self.device()), self.device());
  if (self.is_cuda()) {
    cuda::sum(out, input, mask);
    return out;
  }
  const bool is_leading = (mask & (mask + 1)) == 0 && out.numel() > 1;
  visit_compute(input.dtype(), [&]<typename T>() {
    auto* totals = out.data_ptr<T>();
    if (is_leading) {
      sum_columns(cpu::computable(input).data_ptr<T>(), self.numel() / out.numel(), out.numel(),
                  totals);
    } else {
      const cpu::Rows rows(input, mask);
      rows.each<T>([&](std::int64_t at, const T* row) {
        totals[at] = static_cast<T>(sum_row(row, rows.length));
      });
    }
  });
  return cpu::as_dtype(out, type);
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

Tensor native::amax(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return std::get<0>(extremes(self, cpu::reduction_mask(dim, self.dim()), keepdim, true, false));
}
Tensor native::amin(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return std::get<0>(extremes(self, cpu::reduction_mask(dim, self.dim()), keepdim, false, false));
}
std::tuple<Tensor, Tensor> native::max(const Tensor& self, std::int64_t dim, bool keepdim) {
  return extremes(self, cpu::mask_of(self, dim), keepdim, true);
}
std::tuple<Tensor, Tensor> native::min(const Tensor& self, std::int64_t dim, bool keepdim) {
  return extremes(self, cpu::mask_of(self, dim), keepdim, false);
}
Tensor native::argmax(const Tensor& self, std::optional<std::int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, mask_or_all(self, dim), keepdim, true));
}
Tensor native::argmin(const Tensor& self, std::optional<std::int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, mask_or_all(self, dim), keepdim, false));
}

Tensor extreme_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                        IntArrayRef dims) {
  const auto is_chosen = self == unreduce(result, self.sizes(), dims);
  return unreduce(grad, self.sizes(), dims) / is_chosen.sum(dims, true) * is_chosen;
}

Tensor native::cumsum(const Tensor& self, std::int64_t dim, std::optional<ScalarType> dtype) {
  const auto type = type_of_sum(self, dtype);
  const auto input = summand(self, type);
  if (self.is_cuda()) {
    auto out = allocate(self.sizes(), type, self.device());
    cuda::cumsum(out, input, dim);
    return out;
  }
  const cpu::Rows rows(input, cpu::mask_of(self, dim));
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
  return rows.restore(out, dim, type);
}

Tensor cumsum_gradient(const Tensor& grad, std::int64_t dim) {
  if (grad.numel() <= 1) {
    return grad;
  }
  const auto backwards = arange(grad.size(dim) - 1, -1, -1, grad.device());
  return grad.index_select(dim, backwards).cumsum(dim).index_select(dim, backwards);
}

}  // namespace wick
