// For code that both the host's compiler and nvcc compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "wick/types.h"

#ifdef __CUDACC__
#define WICK_SHARED __host__ __device__
#else
#define WICK_SHARED
#endif

namespace wick {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

/// Kernels compute in only three types: int64, float32 and float64.
constexpr ScalarType compute_type(ScalarType type) {
  if (type == kDouble) {
    return kDouble;
  }
  return is_floating_point(type) ? kFloat : kLong;
}

/// Like static_cast, but defined for every value: a float that no int64 holds becomes its minimum.
template <typename To, typename From>
WICK_SHARED To cast_arithmetic(From value) {
  if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr auto kLimit = static_cast<From>(0x1p63);
    return static_cast<To>(value >= -kLimit && value < kLimit
                               ? static_cast<std::int64_t>(value)
                               : std::numeric_limits<std::int64_t>::min());
  } else {
    return static_cast<To>(value);
  }
}

/// The least value of `T`, or the greatest.
template <typename T>
constexpr T furthest(bool is_greatest) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) {
    return is_greatest ? Limits::infinity() : -Limits::infinity();
  } else {
    return is_greatest ? Limits::max() : Limits::min();
  }
}

/// A Scalar that is ready for each compute type, so that a loop need not ask what it holds.
struct Number {
  Number() = default;
  explicit Number(const Scalar& value)
      : real(value.to<double>()),
        whole(value.is_floating_point() ? cast_arithmetic<std::int64_t>(real)
                                        : value.to<std::int64_t>()),
        single(value.to<float>()) {}

  template <typename T>
  [[nodiscard]] WICK_SHARED T as() const {
    if constexpr (std::is_integral_v<T>) {
      return whole;
    } else if constexpr (std::is_same_v<T, float>) {
      return single;
    } else {
      return real;
    }
  }

  double real = 0;
  std::int64_t whole = 0;
  float single = 0;
};

/// Gives types numbers, by which two libraries can name them to each other.
template <typename... Types>
struct TypeList {
  template <typename T>
  static consteval std::size_t index_of() {
    constexpr std::array kIs{std::is_same_v<T, Types>...};
    std::size_t index = 0;
    while (!kIs.at(index)) {  // does not compile for a type that is not listed
      ++index;
    }
    return index;
  }

  /// Calls `action.operator()<T>()` with the type at `index`.
  template <typename Action>
  static void visit(std::size_t index, const Action& action) {
    static constexpr std::array kCalls{&call<Types, Action>...};
    kCalls.at(index)(action);
  }

 private:
  template <typename T, typename Action>
  static void call(const Action& action) {
    action.template operator()<T>();
  }
};

}  // namespace wick
