// Reductions use no atomics, so a result is the same in every run.

#include "runtime/backend/cuda/kernels/share.h"

namespace wick::cuda {
namespace {

/// What a sum of `T` is kept in.
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

/// Adds up the `part` of each of the team's threads, and stores the result of their piece.
template <typename T>
__device__ void finish_sum(const ReduceJob& job, const Team& team, Total<T> part) {
  auto total = team.combined(part, Plus());
  if (!team.is_leader()) {
    return;
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (job.divisor != 1) {
      total /= job.divisor;
    }
  }
  if (job.out.dtype == kDtypeOf<T>) {
    typed<T>(job.out.data)[team.number()] = static_cast<T>(total);
  } else {
    store(job.out, team.number(), total);
  }
}

/// Many GPUs are slow in float64, so a thread adds floats as floats unless they overflow.
template <typename Stored>
__global__ void sum(const ReduceJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  T quick = 0;
  Share<Stored>(team, job.in.data).each([&](T value, std::int64_t /*place*/) { quick += value; });
  Total<T> part = quick;  // NOLINT(misc-const-correctness): it changes for floats
  if constexpr (std::is_same_v<T, float>) {
    if (!std::isfinite(quick)) {
      part = 0;
      Share<Stored>(team, job.in.data).each([&](T value, std::int64_t /*place*/) {
        part += value;
      });
    }
  }
  finish_sum<T>(job, team, part);
}

/// The two passes of a variance: `Offsets`, and `Squares`.
template <typename Stored, bool IsSquared>
__global__ void sum_deviations(const ReduceJob job) {
  const Team team(job.teams);
  const auto first = convert<double>(typed<Stored>(job.in.data)[team.offset(0)]);
  double mean_offset = 0;
  if (IsSquared && team.number() < job.teams.count()) {
    const auto inner = job.teams.lines.inner;
    const auto outer = team.number() / (job.teams.pieces * inner);
    mean_offset = job.mean_offsets[(outer * inner) + (team.number() % inner)];
  }
  double part = 0;
  Share<Stored>(team, job.in.data).each([&](double value, std::int64_t /*place*/) {
    const auto deviation = (value - first) - mean_offset;
    part += IsSquared ? deviation * deviation : deviation;
  });
  finish_sum<Computed<Stored>>(job, team, part);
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
  Share<Stored>(team, job.in.data).each([&](T value, std::int64_t place) {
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

/// The team takes one element for each member at a time. Groups of 1, 2, 4... members then swap
/// their totals, and the later group of each pair adds the earlier one's to its running sums.
template <typename Stored>
__global__ void scan(const ScanJob job) {
  using T = Computed<Stored>;
  constexpr std::size_t kAhead = 8;
  const Team team(job.teams);
  Total<T> before = 0;
  if (team.begin() > 0) {
    before = typed<Total<T>>(job.totals)[team.number() - team.step()];
  }
  // The teams of a warp exchange values in step, so each goes through a whole span.
  for (std::int64_t done = 0; done < job.teams.span; done += std::int64_t{kAhead} * team.size()) {
    const auto place_in = [&](std::size_t turn) {
      return team.begin() + done + (static_cast<std::int64_t>(turn) * team.size()) + team.member();
    };
    std::array<Stored, kAhead> loaded{};
#pragma unroll
    for (std::size_t turn = 0; turn < kAhead; ++turn) {
      if (place_in(turn) < team.end()) {
        loaded[turn] = typed<Stored>(job.in.data)[team.offset(place_in(turn))];
      }
    }
#pragma unroll
    for (std::size_t turn = 0; turn < kAhead; ++turn) {
      auto of_group = convert<Total<T>>(loaded[turn]);
      auto running = before + of_group;
      for (int distance = 1; distance < team.size(); distance *= 2) {
        const auto of_other = exchange(of_group, distance);
        running += (team.member() & distance) != 0 ? of_other : 0;
        of_group += of_other;
      }
      before += of_group;
      if (place_in(turn) < team.end()) {
        store(job.out, team.offset(place_in(turn)), static_cast<T>(running));
      }
    }
  }
}

}  // namespace

void run(const ReduceJob& job, cudaStream_t stream) {
  using Kind = ReduceJob::Kind;
  const auto threads = job.teams.count() * job.teams.team;
  if (job.kind == Kind::Offsets || job.kind == Kind::Squares) {
    visit_stored_floating(job.in.dtype, [&]<typename Stored>() {
      constexpr std::array kKernels{sum_deviations<Stored, false>, sum_deviations<Stored, true>};
      start(kKernels.at(job.kind == Kind::Squares ? 1 : 0), threads, stream, job);
    });
    return;
  }
  visit_stored(job.in.dtype, [&]<typename Stored>() {
    constexpr std::array kKernels{sum<Stored>, extreme<Stored, true>, extreme<Stored, false>};
    start(kKernels.at(static_cast<std::size_t>(job.kind)), threads, stream, job);
  });
}

void run(const ScanJob& job, cudaStream_t stream) {
  visit_stored(job.in.dtype, [&]<typename Stored>() {
    start(scan<Stored>, job.teams.count() * job.teams.team, stream, job);
  });
}

}  // namespace wick::cuda
