// A window that slides over an image, for the CPU and the GPU.
#pragma once

#include "runtime/ops/math.h"

namespace wick {

/// How it moves along one axis.
struct Sliding {
  /// Where the window's element `tap` is, when it is at `place`. It may be in the padding.
  [[nodiscard]] constexpr std::int64_t source(std::int64_t place, std::int64_t tap) const {
    return (place * stride) - padding + (tap * dilation);
  }
  [[nodiscard]] constexpr bool holds(std::int64_t index) const {
    return index >= 0 && index < size;
  }

  std::int64_t size = 0;
  std::int64_t kernel = 0;
  std::int64_t dilation = 0;
  std::int64_t padding = 0;
  std::int64_t stride = 0;
  std::int64_t places = 0;
};

template <typename T>
struct Placed {
  T value;
  std::int64_t place;
};

/// The first greatest element of the window at `y` and `x`, or its last NaN. `pixel` reads the
/// plane at an index.
template <typename T, typename Pixel>
WICK_SHARED Placed<T> greatest_in(const Pixel& pixel, const Sliding& down, const Sliding& across,
                                  std::int64_t y, std::int64_t x) {
  Placed<T> best{.value = furthest<T>(false), .place = 0};
  bool is_first = true;
  for (std::int64_t i = 0; i < down.kernel; ++i) {
    for (std::int64_t j = 0; j < across.kernel && down.holds(down.source(y, i)); ++j) {
      if (!across.holds(across.source(x, j))) {
        continue;
      }
      const auto at = (down.source(y, i) * across.size) + across.source(x, j);
      if (const T value = pixel(at); is_first || value > best.value || math::is_nan(value)) {
        best = {.value = value, .place = at};
      }
      is_first = false;
    }
  }
  return best;
}

}  // namespace wick
