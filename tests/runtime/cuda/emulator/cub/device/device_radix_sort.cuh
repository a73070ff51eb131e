#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

template <typename T>
struct DoubleBuffer {
  DoubleBuffer(T* first = nullptr, T* second = nullptr) : current(first), other(second) {}
  T* Current() const { return current; }

  T* current;
  T* other;
};

struct DeviceRadixSort {
  template <typename Key, typename Value>
  static cudaError_t SortPairs(void* space, std::size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, std::int64_t count, int first_bit = 0,
                               int end_bit = 64, cudaStream_t stream = nullptr) {
    constexpr std::size_t kSpace = 1000;
    if (space == nullptr) {
      bytes = kSpace;
      return cudaSuccess;
    }
    if (bytes < kSpace || first_bit >= end_bit || end_bit > 64) {
      return cudaErrorInvalidValue;
    }
    const auto status = emulator::enqueue(stream, [=] {
      std::memset(space, 0, kSpace);
      std::vector<std::size_t> order(static_cast<std::size_t>(count));
      std::iota(order.begin(), order.end(), 0);
      const auto digits = [&](std::size_t i) {
        return keys.current[i] << (64 - end_bit) >> (64 - end_bit + first_bit);
      };
      std::stable_sort(order.begin(), order.end(),
                       [&](std::size_t a, std::size_t b) { return digits(a) < digits(b); });
      for (std::size_t i = 0; i < order.size(); ++i) {
        keys.other[i] = keys.current[order[i]];
        values.other[i] = values.current[order[i]];
      }
    });
    std::swap(keys.current, keys.other);
    std::swap(values.current, values.other);
    return status;
  }
};

}  // namespace cub
