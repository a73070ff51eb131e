// Softmax and layer_norm. A team takes a line and makes three passes over it: two that each end in
// a value which the members combine, and one that writes. The line stays in the team's registers,
// as far as it fits, so memory is read once and written once.

#include "runtime/backend/cuda/kernels/share.h"
#include "runtime/ops/functors.h"

namespace wick::cuda {
namespace {

/// With at most 80 registers a thread, three blocks fit on a multiprocessor, and some of them load
/// while others compute.
[[maybe_unused]] constexpr int kBlocksAtOnce = 3;

template <typename Stored>
using HeldShare =
    Share<Stored, kHeldElements * std::min<std::size_t>(sizeof(Stored), 4) / kPackBytes>;

/// Stores `values` as a pack of the output's type.
template <typename Out, typename T, std::size_t Length>
__device__ void store_run(Out* at, const Pack<T, Length>& values) {
  *typed<Pack<Out, Length>>(at) = convert_all<Out>(values);
}

template <typename Stored, typename Out, bool IsLog>
__global__ void __launch_bounds__(kBlock, kBlocksAtOnce) softmax(const SoftmaxJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  auto* out = typed<Out>(job.out.data);
  const HeldShare<Stored> share(team, job.in.data, is_aligned(out + team.offset(0)));
  T greatest = furthest<T>(false);
  // A NaN is passed over here, but makes the total NaN.
  share.each([&](T x, std::int64_t /*place*/) { greatest = std::fmax(greatest, x); });
  greatest = team.combined(greatest, functor::Maximum());
  T total = 0;
  share.each([&](T x, std::int64_t /*place*/) { total += std::exp(x - greatest); });
  total = team.combined(total, Plus());
  const T term = IsLog ? std::log(total) : 1 / total;
  share.each_run([&](auto values, std::int64_t place) {
#pragma unroll
    for (auto& x : values.items) {
      x = IsLog ? x - greatest - term : std::exp(x - greatest) * term;
    }
    store_run(out + team.offset(place), values);
  });
}

/// The mean is `pivot + residual`. It stays in two parts, for the reason that cpu/moments.h gives.
template <typename T>
struct Moments {
  T pivot;
  T residual;
  T variance;
};

/// Computed in `T`. The first pass finds a rough mean, and the second the deviations from it.
template <typename T>
__device__ Moments<T> moments_of(const LayerNormJob& job, const Team& team, const auto& share) {
  const auto count = static_cast<T>(job.teams.lines.length);
  T total = 0;
  share.each([&](T x, std::int64_t /*place*/) { total += x; });
  const T pivot = team.combined(total, Plus()) / count;
  T plain = 0;
  T squares = 0;
  share.each([&](T x, std::int64_t /*place*/) {
    plain += x - pivot;
    squares += (x - pivot) * (x - pivot);
  });
  const T residual = team.combined(plain, Plus()) / count;
  const T variance = (team.combined(squares, Plus()) / count) - (residual * residual);
  return {.pivot = pivot, .residual = residual, .variance = variance < 0 ? 0 : variance};
}

template <typename Stored, typename T>
__device__ void write_normalized(const LayerNormJob& job, const Team& team, const auto& share,
                                 const Moments<T>& moments) {
  using Parameter = Computed<Stored>;
  const T scale = 1 / std::sqrt(moments.variance + static_cast<T>(job.eps));
  share.each_run([&]<typename Run>(Run values, std::int64_t place) {
    const Run weights = *typed<Run>(typed<Parameter>(job.weight) + place);
    const Run biases = *typed<Run>(typed<Parameter>(job.bias) + place);
#pragma unroll
    for (std::size_t k = 0; k < values.items.size(); ++k) {
      const T normalized = ((values.items[k] - moments.pivot) - moments.residual) * scale;
      values.items[k] = static_cast<Parameter>((normalized * weights.items[k]) + biases.items[k]);
    }
    store_run(typed<Stored>(job.out.data) + team.offset(place), values);
  });
  if (team.is_leader()) {
    typed<Parameter>(job.means)[team.number()] =
        static_cast<Parameter>(moments.pivot + moments.residual);
    typed<Parameter>(job.scales)[team.number()] = static_cast<Parameter>(scale);
  }
}

/// A line is done again in float64 if its squares do not fit in float32, or if the rough mean is
/// more than a standard deviation off, so that correcting the variance for it would lose digits.
template <typename Stored>
__global__ void __launch_bounds__(kBlock, kBlocksAtOnce) layer_norm(const LayerNormJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  const bool are_aligned = is_aligned(typed<Stored>(job.out.data) + team.offset(0)) &&
                           is_aligned(job.weight) && is_aligned(job.bias);
  const HeldShare<Stored> share(team, job.in.data, are_aligned);
  const auto quick = moments_of<T>(job, team, share);
  if constexpr (std::is_same_v<T, float>) {
    const T spread = quick.variance + static_cast<T>(job.eps);
    const bool is_sound =
        math::is_sound_in_float(spread) && quick.residual * quick.residual <= spread;
    if (team.is_any_in_step(!is_sound)) {
      // A sound line keeps its float32 moments, so that it does not depend on its neighbours.
      const Share<Stored> again(team, job.in.data, are_aligned);
      const auto exact = moments_of<double>(job, team, again);
      if (is_sound) {
        write_normalized<Stored>(job, team, again, quick);
      } else {
        write_normalized<Stored>(job, team, again, exact);
      }
      return;
    }
  }
  write_normalized<Stored>(job, team, share, quick);
}

template <typename Stored, typename Out>
void start_softmax(const SoftmaxJob& job, cudaStream_t stream) {
  start(job.is_log ? softmax<Stored, Out, true> : softmax<Stored, Out, false>,
        job.teams.count() * job.teams.team, stream, job);
}

}  // namespace

void run(const SoftmaxJob& job, cudaStream_t stream) {
  visit_stored_floating(job.in.dtype, [&]<typename Stored>() {
    if (job.out.dtype == job.in.dtype) {
      start_softmax<Stored, Stored>(job, stream);
    } else {
      start_softmax<Stored, Computed<Stored>>(job, stream);
    }
  });
}

void run(const LayerNormJob& job, cudaStream_t stream) {
  visit_stored_floating(job.in.dtype, [&]<typename Stored>() {
    start(layer_norm<Stored>, job.teams.count() * job.teams.team, stream, job);
  });
}

}  // namespace wick::cuda
