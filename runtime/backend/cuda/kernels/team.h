// Threads that work along one piece of a line together.
#pragma once

#include "runtime/backend/cuda/kernels/elements.h"

namespace wick::cuda {

/// What the thread `distance` lanes away passes. All of a warp must call it.
template <typename T>
__device__ T exchange(T value, int distance) {
  return __shfl_xor_sync(0xFFFFFFFFU, value, distance);
}
template <typename T>
__device__ Placed<T> exchange(Placed<T> placed, int distance) {
  return {.value = exchange(placed.value, distance), .place = exchange(placed.place, distance)};
}

struct Plus {
  __device__ auto operator()(auto a, auto b) const { return a + b; }
};

/// The calling thread's view of its team.
class Team {
 public:
  __device__ explicit Team(const Teams& teams)
      : size_(static_cast<int>(teams.team)),
        member_(static_cast<int>(threadIdx.x) & (size_ - 1)),
        number_((std::int64_t{blockIdx.x} * (static_cast<int>(blockDim.x) / size_)) +
                (static_cast<int>(threadIdx.x) / size_)),
        step_(teams.lines.inner),
        piece_(teams.piece(number_)),
        is_leader_(member_ == 0 && number_ < teams.count()) {}

  [[nodiscard]] __device__ std::int64_t number() const { return number_; }
  [[nodiscard]] __device__ int size() const { return size_; }
  [[nodiscard]] __device__ int member() const { return member_; }
  /// The piece, as places in its line.
  [[nodiscard]] __device__ std::int64_t begin() const { return piece_.begin; }
  [[nodiscard]] __device__ std::int64_t end() const { return piece_.end; }
  /// How far apart the line's elements are in the tensor.
  [[nodiscard]] __device__ std::int64_t step() const { return step_; }
  /// True for one thread of each team that has a piece.
  [[nodiscard]] __device__ bool is_leader() const { return is_leader_; }
  /// Where the line's element `place` is in the tensor.
  [[nodiscard]] __device__ std::int64_t offset(std::int64_t place) const {
    return piece_.origin + (place * step_);
  }

  /// Gives every member all their values combined. Every thread of the block must call it, and
  /// `combine` must not care for the order of its two arguments.
  template <typename T, typename Combine>
  [[nodiscard]] __device__ T combined(T value, const Combine& combine) const {
    for (int distance = 1; distance < size_ && distance < kWarp; distance *= 2) {
      value = combine(value, exchange(value, distance));
    }
    if (size_ <= kWarp) {
      return value;
    }
    __shared__ std::array<T, kBlock / kWarp> of_warps;
    const auto own_warp = static_cast<unsigned>(threadIdx.x / kWarp);
    if (member_ % kWarp == 0) {
      of_warps[own_warp] = value;
    }
    __syncthreads();
    const auto warps = static_cast<unsigned>(size_ / kWarp);
    const auto first = own_warp & ~(warps - 1);
    value = of_warps[first];
    for (unsigned warp = 1; warp < warps; ++warp) {
      value = combine(value, of_warps[first + warp]);
    }
    __syncthreads();  // before another call writes there
    return value;
  }

  /// Whether `is_so` holds for any thread that has to call `combined` in step with this one: those
  /// of its warp, or those of its block if a team has several warps. All of them must call it.
  [[nodiscard]] __device__ bool is_any_in_step(bool is_so) const {
    if (size_ <= kWarp) {
      return __any_sync(0xFFFFFFFFU, static_cast<int>(is_so)) != 0;
    }
    return __syncthreads_or(static_cast<int>(is_so)) != 0;
  }

 private:
  int size_;
  int member_;
  std::int64_t number_;
  std::int64_t step_;
  Teams::Piece piece_;
  bool is_leader_;
};

}  // namespace wick::cuda
