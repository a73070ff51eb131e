// Reading and writing elements in a kernel.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "runtime/backend/cuda/kernels/launch.h"

namespace wick::cuda {

/// The type that a stored type is computed in.
template <typename Stored>
using Computed = std::conditional_t<std::is_integral_v<Stored>, std::int64_t,
                                    std::conditional_t<std::is_class_v<Stored>, float, Stored>>;

/// Neighbouring elements, which are loaded and stored up to 16 bytes at a time.
template <typename Stored, std::size_t Length>
struct alignas(std::min<std::size_t>(sizeof(Stored) * Length, kPackBytes)) Pack {
  std::array<Stored, Length> items;
};

inline __device__ std::int64_t thread_number() {
  return (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
}

template <typename T>
__device__ T* typed(void* data) {
  return static_cast<T*>(data);
}
template <typename T>
__device__ const T* typed(const void* data) {
  return static_cast<const T*>(data);
}

/// Whether a pack of any type may start there.
inline __device__ bool is_aligned(const void* at) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  return reinterpret_cast<std::uintptr_t>(at) % kPackBytes == 0;
}

/// The CPU's `cast`, with the GPU's instructions for the 16-bit types.
template <typename To, typename From>
__device__ To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(__half2float(__ushort_as_half(value.bits)));
  } else if constexpr (std::is_same_v<From, BFloat16>) {
    return convert<To>(__bfloat162float(__ushort_as_bfloat16(value.bits)));
  } else if constexpr (std::is_class_v<To>) {
    To result{};
    const auto single = static_cast<float>(value);
    result.bits = std::is_same_v<To, Half> ? __half_as_ushort(__float2half_rn(single))
                                           : __bfloat16_as_ushort(__float2bfloat16_rn(single));
    return result;
  } else {
    return cast_arithmetic<To>(value);
  }
}

template <typename To, typename From, std::size_t Length>
__device__ Pack<To, Length> convert_all(const Pack<From, Length>& pack) {
  Pack<To, Length> converted{};
#pragma unroll
  for (std::size_t k = 0; k < Length; ++k) {
    converted.items[k] = convert<To>(pack.items[k]);
  }
  return converted;
}

// One copy of each of these two serves every kernel, which keeps the library small.

template <typename T>
__device__ __noinline__ T load_other(const void* at, ScalarType dtype) {
  switch (dtype) {
    case ScalarType::Bool:
    case ScalarType::Byte:
      return convert<T>(*typed<std::uint8_t>(at));
    case ScalarType::Char:
      return convert<T>(*typed<std::int8_t>(at));
    case ScalarType::Short:
      return convert<T>(*typed<std::int16_t>(at));
    case ScalarType::Int:
      return convert<T>(*typed<std::int32_t>(at));
    case ScalarType::Long:
      return convert<T>(*typed<std::int64_t>(at));
    case ScalarType::Half:
      return convert<T>(*typed<Half>(at));
    case ScalarType::BFloat16:
      return convert<T>(*typed<BFloat16>(at));
    case ScalarType::Float:
      return convert<T>(*typed<float>(at));
    default:
      return convert<T>(*typed<double>(at));
  }
}

template <typename T>
__device__ __noinline__ void store_other(void* at, ScalarType dtype, T value) {
  switch (dtype) {
    case ScalarType::Bool:
      *typed<bool>(at) = convert<bool>(value);
      break;
    case ScalarType::Byte:
    case ScalarType::Char:
      *typed<std::uint8_t>(at) = convert<std::uint8_t>(value);
      break;
    case ScalarType::Short:
      *typed<std::int16_t>(at) = convert<std::int16_t>(value);
      break;
    case ScalarType::Int:
      *typed<std::int32_t>(at) = convert<std::int32_t>(value);
      break;
    case ScalarType::Long:
      *typed<std::int64_t>(at) = convert<std::int64_t>(value);
      break;
    case ScalarType::Half:
      *typed<Half>(at) = convert<Half>(value);
      break;
    case ScalarType::BFloat16:
      *typed<BFloat16>(at) = convert<BFloat16>(value);
      break;
    case ScalarType::Float:
      *typed<float>(at) = convert<float>(value);
      break;
    default:
      *typed<double>(at) = convert<double>(value);
  }
}

template <typename T>
inline constexpr ScalarType kDtypeOf = scalar_type_of<T>();

/// The element of `dtype` at an address, as a `T`.
template <typename T>
__device__ T load(const void* at, ScalarType dtype) {
  return dtype == kDtypeOf<T> ? *typed<T>(at) : load_other<T>(at, dtype);
}
template <typename T>
__device__ T load(const Elements& from, std::int64_t index) {
  return load<T>(from.data + (index * element_size(from.dtype)), from.dtype);
}

template <typename T>
__device__ void store(void* at, ScalarType dtype, T value) {
  if (dtype == kDtypeOf<T>) {
    *typed<T>(at) = value;
  } else {
    store_other(at, dtype, value);
  }
}
template <typename T>
__device__ void store(const Elements& to, std::int64_t index, T value) {
  store(to.data + (index * element_size(to.dtype)), to.dtype, value);
}

}  // namespace wick::cuda
