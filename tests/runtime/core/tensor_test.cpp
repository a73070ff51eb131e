#include <cmath>

#include "tests/runtime/tensors.h"

namespace wick {
namespace {

TEST(Tensors, ViewsShareElementsAndBroadcast) {
  const auto x = arange(6).view({2, 3});
  x.t()[1] += tensor({10, 20});
  x.at<std::int64_t>({-1, -1}) = 0;
  EXPECT_THAT(values(x), ElementsAre(0, 11, 2, 3, 24, 0));
  EXPECT_THAT(values(2 * x.slice(1, 0, 3, 2) - ones({2, 1})), ElementsAre(-1, 3, 5, -1));
  EXPECT_TRUE(x.t().reshape({3, 1, 2}).is_alias_of(x));
  EXPECT_FALSE(x.t().reshape({6}).is_alias_of(x));
}

TEST(Tensors, ANumberIsNotTakenForAFlag) {
  const auto x = tensor({0.0, 2.0, 4.0, 4.0, 8.0, 12.0}).view({2, 3});
  EXPECT_THAT(values(x.var(1)), ElementsAre(4, 16));
  EXPECT_THAT(values(x.var({1})), ElementsAre(4, 16));
  EXPECT_THAT(values(x.var(x.dim() - 1)), ElementsAre(4, 16));
  EXPECT_THAT(values(var(x, 0)), ElementsAre(8, 18, 32));
  EXPECT_THAT(values(x.std(-1)), ElementsAre(2, 4));
  // A number after the dimensions is the correction.
  EXPECT_THAT(values(x.var(1, 2)), ElementsAre(8, 32));
  EXPECT_THAT(values(x.var({1}, 2.5, true)), ElementsAre(16, 64));
  EXPECT_THAT(values(x.var(0, false)), ElementsAre(4, 9, 16));
  EXPECT_NEAR(x.var(false).item<double>(), 94.0 / 6, 1e-5);
  EXPECT_NEAR(x.std().item<double>(), std::sqrt(94.0 / 5), 1e-5);
}

TEST(Tensors, TheDeviationOfEqualElementsHasAGradientOfZero) {
  const auto x = tensor({3.0, 3.0, 3.0, 0.0, 2.0, 4.0}).view({2, 3}).clone().requires_grad_();
  x.std({1}).sum().backward();
  EXPECT_THAT(values(x.grad()), ElementsAre(0, 0, 0, -0.5, 0, 0.5));
}

TEST(Tensors, IndexAsInPython) {
  using namespace indexing;
  const auto x = arange(24).view({2, 3, 4});
  EXPECT_EQ(printed(x.index({-1, None, Ellipsis, Slice(None, None, 3)})),
            printed(x[1].slice(1, 0, 4, 3).unsqueeze(0)));
  x.index_put_({Ellipsis, 0}, -1)
      .index_put_({0, Slice(1), Slice(2)}, tensor({50, 60}).view({1, 1, 2}));
  EXPECT_THAT(values(x[0][2]), ElementsAre(-1, 9, 50, 60));
  EXPECT_EQ((x.accessor<std::int64_t, 3>()[1][2][3]), 23);
  EXPECT_THAT(error_from([&] { return x.index({0, 0, 0, 0}); }),
              HasSubstr("4 indices are too many for the sizes [2, 3, 4]"));
  EXPECT_THAT(error_from([&] { return x.accessor<float, 3>(); }),
              HasSubstr("holds int64, not float32"));
}

TEST(Tensors, PromoteAsInPyTorch) {
  EXPECT_EQ((ones({1}, kInt) + 1).dtype(), kInt);
  EXPECT_EQ((ones({1}, kInt) + 1.5).dtype(), kFloat);
  EXPECT_EQ((ones({1}, kHalf) + ones({}, kDouble)).dtype(), kHalf);
  EXPECT_EQ((ones({1}, kLong) + ones({}, kDouble)).dtype(), kDouble);
  EXPECT_EQ((ones({1}, kHalf) + ones({1}, kBFloat16)).dtype(), kFloat);
  EXPECT_THAT(values(tensor({200}, kByte) + 100), ElementsAre(44));
}

TEST(Tensors, EveryHalfSurvivesAFloat) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const auto half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    ASSERT_TRUE(std::isnan(float{half}) ? (bits & 0x7FFFU) > 0x7C00
                                        : Half(float{half}).bits == bits)
        << bits;
  }
  EXPECT_THAT(values(tensor({2049.0, 2051.0, 6e-8, 1.5}).to(kHalf)),
              ElementsAre(2048, 2052, 0x1p-24, 1.5));
}

TEST(Tensors, Print) {
  EXPECT_EQ(printed(arange(4).view({2, 2}) * -0.25),
            "tensor([[-0.0000, -0.2500],\n        [-0.5000, -0.7500]])");
  EXPECT_EQ(printed(arange(2000, kInt)),
            "tensor([   0,    1,    2, ..., 1997, 1998, 1999], dtype=int32)");
  EXPECT_EQ(printed(ones({}, requires_grad())), "tensor(1., requires_grad=true)");
}

TEST(Tensors, FromBlobFreesWithTheLastView) {
  std::array<float, 4> data{1, 2, 3, 4};
  bool is_freed = false;
  auto row = from_blob(data.data(), {2, 2}, {1, 2}, [&](void*) { is_freed = true; })[1];
  EXPECT_THAT(values(row), ElementsAre(2, 4));
  EXPECT_FALSE(is_freed);
  row = Tensor();
  EXPECT_TRUE(is_freed);
}

TEST(Tensors, DeriveInPlaceAndOutForms) {
  const auto x = tensor({-1.0, 2.0});
  EXPECT_TRUE(x.clone().celu_(0.5).equal(x.celu(0.5)));
  EXPECT_TRUE(selu_out(empty({0}), x).equal(x.selu()));
  EXPECT_THAT(error_from([] { return ones({2}, kLong).div_(2); }),
              HasSubstr("cannot write a float32 result into a tensor of int64"));
  EXPECT_THAT(values(_foreach_add({x, x}, {1, 2.5})[1]), ElementsAre(1.5, 4.5));
}

TEST(Tensors, ErrorsNameTheOperatorThatWasCalled) {
  const auto x = ones({2, 3});
  EXPECT_EQ(error_from([&] { return linear(x, ones({4, 5})); }),
            "aten::linear: cannot multiply tensors of sizes [2, 3] and [5, 4]");
  EXPECT_THAT(error_from([&] { return empty({1L << 40, 1L << 40}); }), HasSubstr("overflow"));
  EXPECT_THAT(error_from([&] { return x.as_strided({3, 3}, {3, 1}); }),
              HasSubstr("reach past the 6 elements"));
  EXPECT_THAT(error_from([&] { return x.index_select(0, tensor({2})); }),
              HasSubstr("the index 2 is out of range"));
  EXPECT_THAT(error_from([&] { return x[0].expand({2, 3}).add_(1); }),
              HasSubstr("elements share memory"));
  EXPECT_THAT(error_from([&] { return x[0].slice(0, 1).copy_(x[0].slice(0, 0, 2)); }),
              HasSubstr("partly overlaps"));
  EXPECT_THAT(error_from([&] { return Tensor().sum(); }), HasSubstr("undefined"));
}

TEST(Tensors, AWriteReadsATransposeOfItselfFirst) {
  const auto x = arange(4).view({2, 2});
  EXPECT_THAT(values(x.add_(x.t())), ElementsAre(0, 3, 3, 6));
}

TEST(Tensors, RandomNumbersFollowTheSeedAndNotTheThreads) {
  set_num_threads(1);
  const auto first = randn({100'001}, Generator(7), kDouble);
  set_num_threads(2);
  EXPECT_TRUE(first.equal(randn({100'001}, Generator(7), kDouble)));
  EXPECT_NEAR(first.mean().item<double>(), 0, 0.02);
  EXPECT_NEAR(first.var().item<double>(), 1, 0.02);
  EXPECT_LT(rand({100'000}, kBFloat16).max().item<double>(), 1);
  EXPECT_NEAR(dropout(ones({100'000}), 0.25, true).eq(0).to(kFloat).mean().item<double>(), 0.25,
              0.01);
}

TEST(Operators, FloatFunctionsAgreeWithTheStandardLibrary) {
  const auto x = cat(
      {linspace(-110, 95, 70'001), linspace(-1e-3, 1e-3, 101), tensor({HUGE_VAL, -HUGE_VAL, NAN})});
  for (const auto function :
       {+[](const Tensor& t) { return t.exp(); }, +[](const Tensor& t) { return t.tanh(); },
        +[](const Tensor& t) { return t.sigmoid(); }, +[](const Tensor& t) { return t.celu(); },
        +[](const Tensor& t) { return t.log(); }}) {
    EXPECT_TRUE(function(x).allclose(function(x.to(kDouble)).to(kFloat), 5e-7, 2e-38, true));
  }
  const auto wide = x.exp();
  EXPECT_TRUE(wide.log().allclose(wide.to(kDouble).log().to(kFloat), 5e-7, 0, true));
  EXPECT_TRUE(x.erf().allclose(x.to(kDouble).erf().to(kFloat), 1e-6, 0, true));
  EXPECT_TRUE(gelu(x).allclose(gelu(x.to(kDouble)).to(kFloat), 5e-7, 5e-7, true));
}

TEST(Operators, BatchNormUpdatesItsRunningStatistics) {
  const auto mean = zeros({1});
  const auto variance = ones({1});
  const auto out =
      batch_norm(tensor({1.0, 3.0}).view({2, 1}), {}, {}, mean, variance, true, 0.5, 0, false);
  EXPECT_THAT(values(cat({out.flatten(), mean, variance})), ElementsAre(-1, 1, 1, 1.5));
}

}  // namespace
}  // namespace wick
