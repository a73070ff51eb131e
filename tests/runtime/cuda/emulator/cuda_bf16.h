#pragma once

#include "wick/types.h"

// NOLINTBEGIN: CUDA's names
inline auto __ushort_as_bfloat16(unsigned short bits) {
  return std::bit_cast<wick::BFloat16>(bits);
}
inline unsigned short __bfloat16_as_ushort(wick::BFloat16 x) { return x.bits; }
inline float __bfloat162float(wick::BFloat16 x) { return x; }
inline wick::BFloat16 __float2bfloat16_rn(float x) { return x; }
// NOLINTEND
