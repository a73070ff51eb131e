// Each kernel reads its line three times. All but the first come from the cache.

#include "runtime/cuda/kernels/team.h"
#include "runtime/ops/functors.h"

namespace wick::cuda {
namespace {

template <typename Stored>
__global__ void softmax(const SoftmaxJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  T greatest = furthest<T>(false);
  team.each<Stored>(job.in.data,
                    [&](T x, std::int64_t /*place*/) { greatest = math::maximum(greatest, x); });
  greatest = team.combined(greatest, functor::Maximum());
  T total = 0;
  team.each<Stored>(job.in.data, [&](T x, std::int64_t /*place*/) {
    total += math::exp_of_negative(x - greatest);
  });
  total = team.combined(total, Plus());
  const T shift = std::log(total);
  const T factor = 1 / total;
  team.each<Stored>(job.in.data, [&](T x, std::int64_t place) {
    const T y = job.is_log ? x - greatest - shift : math::exp_of_negative(x - greatest) * factor;
    if (job.out.dtype == kDtypeOf<Stored>) {
      typed<Stored>(job.out.data)[team.offset(place)] = convert<Stored>(y);
    } else {
      typed<T>(job.out.data)[team.offset(place)] = y;
    }
  });
}

template <typename Stored>
__global__ void layer_norm(const LayerNormJob job) {
  using T = Computed<Stored>;
  const Team team(job.teams);
  const auto count = static_cast<T>(job.teams.lines.length);
  T total = 0;
  team.each<Stored>(job.in.data, [&](T x, std::int64_t /*place*/) { total += x; });
  const T mean = team.combined(total, Plus()) / count;
  T squares = 0;
  team.each<Stored>(job.in.data,
                    [&](T x, std::int64_t /*place*/) { squares += (x - mean) * (x - mean); });
  const T scale = 1 / std::sqrt((team.combined(squares, Plus()) / count) + static_cast<T>(job.eps));
  team.each<Stored>(job.in.data, [&](T x, std::int64_t place) {
    typed<Stored>(job.out.data)[team.offset(place)] = convert<Stored>(
        ((x - mean) * scale * typed<T>(job.weight)[place]) + typed<T>(job.bias)[place]);
  });
  if (team.is_leader()) {
    typed<T>(job.means)[team.number()] = mean;
    typed<T>(job.scales)[team.number()] = scale;
  }
}

}  // namespace

void run(const SoftmaxJob& job, cudaStream_t stream) {
  visit_stored_floating(job.in.dtype, [&]<typename Stored>() {
    start(softmax<Stored>, job.teams.count() * job.teams.team, stream, job);
  });
}

void run(const LayerNormJob& job, cudaStream_t stream) {
  visit_stored_floating(job.in.dtype, [&]<typename Stored>() {
    start(layer_norm<Stored>, job.teams.count() * job.teams.team, stream, job);
  });
}

}  // namespace wick::cuda
