// Reductions use no atomics, so a result is the same in every run.

#include "runtime/cuda/kernels/team.h"

namespace wick::cuda {
namespace {

template <typename Stored>
__global__ void sum(const ReduceJob job) {
  const Team team(job.teams);
  Computed<Stored> total = 0;
  team.each<Stored>(job.in.data, [&](auto value, std::int64_t /*place*/) { total += value; });
  total = team.combined(total, Plus());
  if (team.is_leader()) {
    store(job.out, team.number(), total);
  }
}

constexpr std::int64_t kNowhere = std::numeric_limits<std::int64_t>::max();

/// Picks a NaN over any number, and the earlier of two that tie.
template <bool IsGreatest>
struct Pick {
  template <typename T>
  static __device__ bool beats(T a, T b) {
    return !math::is_nan(b) && (math::is_nan(a) || (IsGreatest ? a > b : a < b));
  }

  template <typename T>
  __device__ Placed<T> operator()(Placed<T> a, Placed<T> b) const {
    return beats(a.value, b.value) || (!beats(b.value, a.value) && a.place < b.place) ? a : b;
  }
};

template <typename Stored, bool IsGreatest>
__global__ void extreme(const ReduceJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  Placed<T> best{.value = furthest<T>(!IsGreatest), .place = kNowhere};
  team.each<Stored>(job.in.data, [&](T value, std::int64_t place) {
    if (Pick<IsGreatest>::beats(value, best.value) || best.place == kNowhere) {
      best = {.value = value, .place = place};
    }
  });
  best = team.combined(best, Pick<IsGreatest>());
  if (team.is_leader()) {
    store(job.out, team.number(), best.value);
    job.out_places[team.number()] =
        job.in_places != nullptr ? job.in_places[team.offset(best.place)] : best.place;
  }
}

template <typename T>
__global__ void scan(const ScanJob job) {
  const auto number = thread_number();
  const auto piece = job.teams.piece(number);
  const auto step = job.teams.lines.inner;
  T total = piece.begin > 0 ? typed<T>(job.totals)[number - step] : 0;
  for (auto place = piece.begin; place < piece.end; ++place) {
    total += load<T>(job.in, piece.origin + (place * step));
    store(job.out, piece.origin + (place * step), total);
  }
}

}  // namespace

void run(const ReduceJob& job, cudaStream_t stream) {
  visit_stored(job.in.dtype, [&]<typename Stored>() {
    constexpr std::array kKernels{sum<Stored>, extreme<Stored, true>, extreme<Stored, false>};
    start(kKernels.at(static_cast<std::size_t>(job.kind)), job.teams.count() * job.teams.team,
          stream, job);
  });
}

void run(const ScanJob& job, cudaStream_t stream) {
  visit_computed(job.in.dtype,
                 [&]<typename T>() { start(scan<T>, job.teams.count(), stream, job); });
}

}  // namespace wick::cuda
