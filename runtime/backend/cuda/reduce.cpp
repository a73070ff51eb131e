// The host's side of reductions and running sums on the GPU; the kernels are in kernels/.
//
// The input is arranged as lines (see `Lines` in shapes.h), each of which gives one result. Summing
// a [2, 5000, 3] tensor over dimension 1 has 6 lines of 5000 elements that lie 3 apart. Long lines
// are cut into pieces, a launch reduces each piece to one value, and those values are the shorter
// lines of the next launch, until each line is one piece.
//
// Invariants:
// - Between launches, partial sums are float64 or int64. Only the last launch divides.
// - A search for an extreme carries each candidate's place in the original line from launch to
//   launch.

#include <numeric>

#include "runtime/backend/cuda/launch.h"
#include "runtime/backend/cuda/loops.h"
#include "runtime/backend/cuda/memory.h"
#include "wick/ops.h"

namespace wick::cuda {
namespace {

using Kind = ReduceJob::Kind;

/// A contiguous tensor whose lines run along the dimensions in `mask`. It is a copy only if `in` is
/// not contiguous, or if a dimension that stays lies between two of those.
std::pair<Tensor, Lines> lined_up(const Tensor& in, std::uint64_t mask) {
  Lines lines;
  Dims kept;
  Dims moved;
  bool is_adjacent = true;
  for (std::int64_t dim = 0; dim < in.dim(); ++dim) {
    const auto size = in.sizes()[dim];
    if (has_dim(mask, dim)) {
      is_adjacent = is_adjacent && (size == 1 || lines.inner == 1);
      lines.length *= size;
      moved.push_back(dim);
    } else {
      if (lines.length == 1) {
        lines.outer *= size;
      } else {
        lines.inner *= size;
      }
      kept.push_back(dim);
    }
  }
  if (is_adjacent) {
    return {in.contiguous(), lines};
  }
  return {in.permute(joined(kept, moved)).contiguous(),
          {.outer = lines.outer * lines.inner, .length = lines.length, .inner = 1}};
}

/// `in` and `mask` with the dimensions as they lie in memory, which saves copying a transposed
/// tensor; unless that would reorder those that stay.
std::pair<Tensor, std::uint64_t> in_memory_order(const Tensor& in, std::uint64_t mask) {
  if (in.is_contiguous()) {
    return {in, mask};
  }
  Dims order(in.sizes().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::int64_t dim) { return std::pair(-in.strides()[dim], dim); });
  std::uint64_t moved = 0;
  Dims kept;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (has_dim(mask, order[i])) {
      moved |= std::uint64_t{1} << i;
    } else if (in.sizes()[order[i]] > 1) {
      kept.push_back(order[i]);
    }
  }
  return std::ranges::is_sorted(kept) ? std::pair(in.permute(order), moved) : std::pair(in, mask);
}

/// What partial sums are kept in, so that they neither overflow nor lose digits between passes.
ScalarType total_type(const Tensor& in) { return in.is_floating_point() ? kDouble : kLong; }

/// What to find for each line. ReduceJob explains the members.
struct Reduction {
  Kind kind = Kind::Sum;
  Tensor places = {};
  Tensor mean_offsets = {};
  double divisor = 1;
};

/// Reduces pieces of the lines, then pieces of those results, until one is left of each.
void reduce(const Reduction& wanted, const Tensor& out, Tensor in, Lines lines) {
  if (out.numel() == 0) {
    return;
  }
  const Launcher launcher(out.device());
  const bool is_sum = !wanted.places.defined();
  const auto* mean_offsets =
      wanted.mean_offsets.defined() ? launcher.pointer<double>(wanted.mean_offsets) : nullptr;
  auto kind = wanted.kind;
  Tensor in_places;
  const auto pointer = [&](const Tensor& tensor) {
    return tensor.defined() ? launcher.pointer<std::int64_t>(tensor) : nullptr;
  };
  for (bool is_last = false; !is_last;) {
    const auto teams = cut_lines(lines);
    is_last = teams.pieces == 1;
    const auto partial = [&](const Tensor& whole, ScalarType dtype) {
      return is_last || !whole.defined() ? whole : allocate_on(out.device(), teams.count(), dtype);
    };
    const auto values = partial(out, is_sum ? total_type(in) : compute_type(in.dtype()));
    const auto found = partial(wanted.places, kLong);
    launcher.launch(ReduceJob{.kind = kind,
                              .teams = teams,
                              .in = launcher.elements(in),
                              .out = launcher.elements(values),
                              .out_places = pointer(found),
                              .in_places = pointer(in_places),
                              .mean_offsets = mean_offsets,
                              .divisor = is_last ? wanted.divisor : 1});
    if (is_sum) {
      kind = Kind::Sum;
    }
    in = values;
    in_places = found;
    lines.length = teams.pieces;
  }
}

void reduce(const Reduction& wanted, const Tensor& out, const Tensor& in, std::uint64_t mask) {
  const auto [dense, lines] = lined_up(in, mask);
  reduce(wanted, out, dense, lines);
}

/// A piece starts from the running sum of the totals of those before it.
void scan(const Launcher& launcher, const Tensor& out, const Tensor& in, const Lines& lines) {
  const auto teams = scanned_lines(lines);
  Tensor totals;
  if (teams.pieces > 1) {
    totals = allocate_on(out.device(), teams.count(), total_type(in));
    launcher.launch(
        ReduceJob{.teams = teams, .in = launcher.elements(in), .out = launcher.elements(totals)});
    scan(launcher, totals, totals,
         {.outer = lines.outer, .length = teams.pieces, .inner = lines.inner});
  }
  launcher.launch(ScanJob{.teams = teams,
                          .in = launcher.elements(in),
                          .out = launcher.elements(out),
                          .totals = totals.defined() ? launcher.pointer<void>(totals) : nullptr});
}

void find_extremes(const shapes::Search& search, const Tensor& values, const Tensor& places) {
  reduce({.kind = search.is_greatest ? Kind::Greatest : Kind::Least, .places = places}, values,
         search.input, search.mask);
}

}  // namespace

void run(const shapes::Sum& plan, const Tensor& out) {
  const auto& [result, in, mask, divisor] = plan;
  if (in.numel() == 0) {
    out.fill_(0 / divisor);
    return;
  }
  auto [rest, reduced] = in_memory_order(in, mask);
  // Each group of neighbouring dimensions takes a pass of its own, the innermost first.
  std::uint64_t group = 0;
  bool is_closed = false;
  for (auto dim = rest.dim(); dim-- > 0;) {
    if (rest.sizes()[dim] == 1) {
      continue;
    }
    if (!has_dim(reduced, dim)) {
      is_closed = group != 0;
      continue;
    }
    if (std::exchange(is_closed, false)) {
      const auto partial =
          allocate_on(out.device(), reduced_sizes(rest.sizes(), group, true), total_type(in));
      reduce({}, partial, rest, std::exchange(group, 0));
      rest = partial;
    }
    group |= std::uint64_t{1} << dim;
  }
  reduce({.divisor = divisor}, out, rest, group);
}

// Two passes in float64. Measuring from each line's first element keeps the mean's low digits.
void run(const shapes::Variance& plan, const Tensor& out) {
  const auto& [result, in, mask, freedom] = plan;
  if (in.numel() == 0) {
    out.fill_(std::numeric_limits<double>::quiet_NaN());
    return;
  }
  const auto [ordered, reduced] = in_memory_order(in, mask);
  const auto [dense, lines] = lined_up(ordered, reduced);
  const auto offsets = allocate_on(out.device(), out.numel(), kDouble);
  reduce({.kind = Kind::Offsets, .divisor = static_cast<double>(lines.length)}, offsets, dense,
         lines);
  reduce({.kind = Kind::Squares, .mean_offsets = offsets, .divisor = freedom}, out, dense, lines);
}

void run(const shapes::Extreme& plan, const Tensor& out) {
  find_extremes(plan.search, out, allocate_on(out.device(), out.sizes(), kLong));
}

void run(const shapes::PlacedExtreme& plan, const Tensor& values, const Tensor& places) {
  find_extremes(plan.search, values, places);
}

void run(const shapes::PlaceOfExtreme& plan, const Tensor& out) {
  find_extremes(plan.search, allocate_on(out.device(), out.sizes(), plan.search.input.dtype()),
                out);
}

void run(const shapes::Cumsum& plan, const Tensor& out) {
  if (out.numel() > 0) {
    scan(Launcher(out.device()), out, plan.input.contiguous(), lines_along(out, plan.dim));
  }
}

}  // namespace wick::cuda
