// The conversions are the compiler's, and so independent of the runtime's own.
#pragma once

#include <bit>

// NOLINTBEGIN: CUDA's names
inline _Float16 __ushort_as_half(unsigned short bits) { return std::bit_cast<_Float16>(bits); }
inline unsigned short __half_as_ushort(_Float16 x) { return std::bit_cast<unsigned short>(x); }
inline float __half2float(_Float16 x) { return x; }
inline _Float16 __float2half_rn(float x) { return static_cast<_Float16>(x); }
// NOLINTEND
