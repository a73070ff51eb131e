#pragma once

#include "tests/runtime/tensors.h"

namespace wick {

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda::is_available()) {
      GTEST_SKIP() << error_from([] { return empty({1}, kCUDA); });
    }
    manual_seed(1);
  }
};

/// Within the rounding of its dtype, times `slack`. The error of a sum follows its terms, so with a
/// slack it is measured against the largest element.
inline testing::AssertionResult matches(const Tensor& found, const Tensor& wanted,
                                        double slack = 0) {
  if (!found.is_cuda() || found.dtype() != wanted.dtype() || found.sizes() != wanted.sizes()) {
    return testing::AssertionFailure() << found << " is not of the form of " << wanted;
  }
  const std::map<ScalarType, double> roundings{
      {kDouble, 1e-13}, {kFloat, 3e-6}, {kHalf, 2e-3}, {kBFloat16, 1.6e-2}};
  const auto a = found.detach().cpu();
  const auto b = wanted.detach();
  const auto rounding = b.is_floating_point() ? roundings.at(b.dtype()) : 0;
  const auto sizes = b.to(kDouble).abs();
  const auto peak = b.numel() > 0 ? where(sizes < HUGE_VAL, sizes, 0).max().item<double>() : 0;
  if (rounding == 0 ? a.equal(b)
                    : a.allclose(b, rounding, rounding * (0.25 + (slack * peak)), true)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << a << "\nis not\n" << b;
}

}  // namespace wick
