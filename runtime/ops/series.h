// The elements of the tensors that are made from nothing, as functions of their index. The CPU and
// the GPU share them, so one seed gives the same numbers on both.
#pragma once

#include <cmath>
#include <numbers>

#include "runtime/core/shared.h"

namespace wick::series {

template <typename T>
struct Steps {
  T start;
  T step;

  WICK_SHARED T operator()(std::int64_t i) const { return start + (static_cast<T>(i) * step); }
};

/// Counting from both ends makes both exact.
struct Spread {
  double start;
  double end;
  double step;
  std::int64_t count;

  WICK_SHARED double operator()(std::int64_t i) const {
    return i < count / 2 || count == 1 ? start + (step * static_cast<double>(i))
                                       : end - (step * static_cast<double>(count - 1 - i));
  }
};

/// SplitMix64 at `counter`, as a fraction of `bits` bits in [0, 1).
inline WICK_SHARED double fraction(std::uint64_t counter, int bits) {
  auto x = counter * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>(((x ^ (x >> 31U)) >> (64 - bits)) << (53 - bits)) * 0x1p-53;
}

struct Uniform {
  static constexpr std::uint64_t kDraws = 1;  ///< for each element
  int bits = 0;
  std::uint64_t counter = 0;

  WICK_SHARED double operator()(std::int64_t i) const {
    return fraction(counter + static_cast<std::uint64_t>(i), bits);
  }
};

/// By Box and Muller's method.
struct Normal {
  static constexpr std::uint64_t kDraws = 2;
  std::uint64_t counter = 0;

  WICK_SHARED double operator()(std::int64_t i) const {
    const auto own = counter + (kDraws * static_cast<std::uint64_t>(i));
    return std::sqrt(-2 * std::log(1 - fraction(own, 53))) *
           std::cos(2 * std::numbers::pi * fraction(own + 1, 53));
  }
};

using All = TypeList<Steps<std::int64_t>, Steps<double>, Spread, Uniform, Normal>;

}  // namespace wick::series
