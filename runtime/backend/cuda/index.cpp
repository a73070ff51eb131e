// Indexing, sorting and joining.

#include "runtime/backend/common/indexed.h"
#include "runtime/backend/common/staged.h"
#include "runtime/backend/cuda/faults.h"
#include "runtime/backend/cuda/launch.h"
#include "runtime/backend/cuda/loops.h"
#include "runtime/backend/cuda/memory.h"

namespace wick::cuda {
namespace {

using shapes::at_least_1d;

/// The largest power of two, up to a pack, that divides every number that was or-ed into `bits`.
std::int64_t widest_unit(std::int64_t bits) {
  bits |= kPackBytes;
  return bits & -bits;
}

/// Where one index picks a whole run of elements, as in `embedding`, makes a step of the walk take
/// as many of them as their alignment allows.
void widen(IndexJob& job, Merged& shape) {
  if (shape.sizes.size() == 0 || shape.steps[1][0] != 0 || shape.steps[0][0] != job.unit ||
      shape.steps[2][0] != job.unit) {
    return;
  }
  const auto run = shape.sizes[0] * job.unit;
  auto bits = run | job.step | std::bit_cast<std::int64_t>(job.listed.data) |
              std::bit_cast<std::int64_t>(job.indexed);
  for (std::size_t dim = 1; dim < shape.sizes.size(); ++dim) {
    bits |= shape.steps[0][dim] | shape.steps[2][dim];
  }
  job.unit = shape.steps[0][0] = shape.steps[2][0] = widest_unit(bits);
  shape.sizes[0] = run / job.unit;
}

void run_indexed(const Indexed& operands, std::optional<Combine> combine) {
  const auto& [listed, index, start, dim, size, stride] = operands;
  // Every index is then out of range, which need not wait to be found out.
  require(size > 0, "cannot index dimension ", dim, ", of size 0");
  const Launcher launcher(listed.device());
  IndexJob whole{.combine = combine,
                 .walk = {},
                 .listed = launcher.elements(listed),
                 .index = launcher.elements(index).data,
                 .indexed = launcher.elements(start).data,
                 .dim = dim,
                 .size = size,
                 .step = stride * start.element_size(),
                 .unit = start.element_size(),
                 .fault = index_fault()};
  const auto launch = [&](const Walk& walk, const Walk::Steps& offsets) {
    auto job = whole;
    job.walk = walk;
    job.listed.data += offsets[0];
    job.index += offsets[1];
    job.indexed += offsets[2];
    launcher.launch(job);
  };
  Merged shape({&listed, &index, &start});
  if (!combine) {
    widen(whole, shape);
  }
  for_each_walk(shape, launch, shape.sizes.size());
}

/// Along the last dimension of `rows`. All three are contiguous.
void sort(const Tensor& values, const Tensor& indices, const Tensor& rows, bool is_descending) {
  if (values.numel() == 0) {
    return;
  }
  const auto device = rows.device();
  const Launcher launcher(device);
  const auto count = rows.numel();
  const auto lines = lines_along(rows, -1);
  std::array<Tensor, 4> buffers;
  std::ranges::generate(buffers, [&] { return allocate_on(device, count, kLong); });
  // Given no space at all, CUB would only say how much it needs.
  const auto space = allocate_on(
      device, std::max<std::int64_t>(driver().sort_space(device.index(), count), 1), kByte);
  launcher.launch(SortJob{.rows = lines.outer,
                          .length = lines.length,
                          .kept = values.numel() / lines.outer,
                          .is_descending = is_descending,
                          .in = launcher.elements(rows),
                          .values = launcher.elements(values).data,
                          .indices = launcher.pointer<std::int64_t>(indices),
                          .keys = {launcher.pointer<std::uint64_t>(buffers[0]),
                                   launcher.pointer<std::uint64_t>(buffers[1])},
                          .places = {launcher.pointer<std::int64_t>(buffers[2]),
                                     launcher.pointer<std::int64_t>(buffers[3])},
                          .space = launcher.pointer<void>(space),
                          .space_bytes = space.numel()});
}

/// False if it did nothing, because a part needs to be converted or is not contiguous.
bool join(const Tensor& out, TensorList parts, std::int64_t dim) {
  const auto is_plain = [&](const Tensor& part) {
    return part.is_contiguous() && part.dtype() == out.dtype();
  };
  if (out.numel() == 0 || !std::ranges::all_of(parts, is_plain)) {
    return false;
  }
  const Launcher launcher(out.device());
  const auto rows = lines_along(out, dim).outer;
  const auto width_of = [&](const Tensor& tensor) {
    return tensor.numel() / rows * tensor.element_size();
  };
  auto all_bits = std::bit_cast<std::int64_t>(out.data_ptr());
  for (const auto& part : parts) {
    all_bits |= width_of(part) | std::bit_cast<std::int64_t>(part.data_ptr());
  }
  const auto unit = widest_unit(all_bits);
  const JoinJob blank{.out = launcher.elements(out).data,
                      .rows = rows,
                      .width = width_of(out) / unit,
                      .unit = unit};
  auto job = blank;
  std::int64_t start = 0;
  for (const auto& part : parts) {
    if (const auto width = width_of(part) / unit; width > 0) {
      job.parts.at(job.count++) = {
          .data = launcher.elements(part).data, .width = width, .start = start};
      start += width;
    }
    if (job.count == job.parts.size() || (job.count > 0 && start == blank.width)) {
      launcher.launch(job);
      job = blank;
    }
  }
  return true;
}

}  // namespace

void run(const shapes::Gather& plan, const Tensor& out) {
  if (out.numel() > 0) {
    run_indexed(pair_up(at_least_1d(out), plan.index, plan.source, plan.dim), std::nullopt);
  }
}

void run(const shapes::Scatter& plan, const Tensor& out) {
  const Staged totals(out);
  cuda::copy(totals.tensor(), plan.start, false);
  if (plan.index.numel() > 0) {
    run_indexed(pair_up(as_dtype(plan.source, totals.tensor().dtype()), plan.index,
                        at_least_1d(totals.tensor()), plan.dim),
                plan.combine);
  }
  totals.commit();
}

void run(const shapes::TopK& plan, const Tensor& out, const Tensor& indices) {
  const Staged values(moved_last(out, plan.mask), out.dtype());
  const Staged places(moved_last(indices, plan.mask));
  sort(values.tensor(), places.tensor(), moved_last(plan.input, plan.mask).contiguous(),
       plan.is_descending);
  values.commit();
  places.commit();
}

void run(const shapes::Cat& plan, const Tensor& out) {
  if (!join(out, plan.parts, plan.dim)) {
    for_each_part(plan, out,
                  [](const Tensor& place, const Tensor& part) { cuda::copy(place, part, false); });
  }
}

}  // namespace wick::cuda
