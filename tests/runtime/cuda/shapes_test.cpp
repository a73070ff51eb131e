// The arithmetic that the host and the kernels share.

#include "runtime/backend/cuda/shapes.h"

#include <gmock/gmock.h>

#include <random>

#include "runtime/backend/cuda/walk.h"

namespace wick::cuda {
namespace {

using testing::ElementsAre;

TEST(Dividers, AgreeWithDivisionAtTheEdgesAndAtRandom) {
  constexpr std::uint32_t kTop = Divider::kLimit - 1;
  std::mt19937 random(1);
  const auto any = [&] { return static_cast<std::uint32_t>((random() >> 1U) >> (random() % 31)); };
  std::vector<std::uint32_t> divisors{1, 2, 3, 7, 641, 65535, 65536, 65537, 1U << 30U, kTop};
  std::generate_n(std::back_inserter(divisors), 2000, [&] { return std::max(any(), 1U); });
  for (const auto divisor : divisors) {
    const auto last_multiple = kTop / divisor * divisor;
    for (const auto n : {0U, divisor - 1, divisor, last_multiple - 1, last_multiple, kTop, any()}) {
      ASSERT_EQ(Divider(divisor).divide(n), n / divisor) << n << " / " << divisor;
    }
  }
}

TEST(Walks, CountTheInnermostDimensionFastest) {
  Walk walk;
  walk.add(3, {1, 0});
  walk.add(5, {3, 10});
  walk.add(2, {15, 1000});
  EXPECT_EQ(walk.count(), 30);
  for (std::int64_t i = 0; i < 30; ++i) {
    EXPECT_THAT(walk.offsets<2>(i), ElementsAre(i, (i / 3 % 5 * 10) + (i / 15 * 1000)));
  }
}

TEST(Walks, HaveIndicesAndOffsetsOf64Bits) {
  constexpr std::int64_t kLong = (std::int64_t{1} << 33) + 5;
  Walk many;
  many.add(7, {1, 0});
  many.add(kLong, {7, 1});
  many.add(3, {7 * kLong, 0});
  for (const auto i : {std::int64_t{0}, Divider::kLimit, 7 * kLong, (21 * kLong) - 1}) {
    EXPECT_THAT(many.offsets<2>(i), ElementsAre(i, i / 7 % kLong));
  }
  Walk few;
  few.add(2, {kLong});
  few.add(2, {4 * kLong});
  EXPECT_THAT(few.offsets<1>(3), ElementsAre(5 * kLong));
}

TEST(Grids, HaveWholeWarpsAndNoSpareBlock) {
  for (const std::int64_t threads : {1L, 32L, 33L, 256L, 257L, (1L << 38) + 1}) {
    const auto grid = grid_for(threads);
    EXPECT_EQ(grid.threads % kWarp, 0);
    EXPECT_GE(grid.blocks * grid.threads, threads);
    EXPECT_LT((grid.blocks - 1) * grid.threads, threads);
  }
}

TEST(TeamShapes, CoverEachElementOnce) {
  std::mt19937 random(2);
  const auto up_to = [&](unsigned most) {
    return static_cast<std::int64_t>(1 + (random() % most));
  };
  for (int round = 0; round < 60; ++round) {
    const Lines lines{
        .outer = up_to(4), .length = up_to(round < 50 ? 300 : 20000), .inner = up_to(3)};
    for (const auto& teams : {whole_lines(lines), cut_lines(lines), scanned_lines(lines)}) {
      std::vector<int> visits(static_cast<std::size_t>(lines.outer * lines.length * lines.inner));
      for (std::int64_t number = 0; number < teams.count() + 3; ++number) {
        const auto piece = teams.piece(number);
        ASSERT_EQ(piece.begin < piece.end, number < teams.count());
        for (auto place = piece.begin; place < piece.end; ++place) {
          ++visits.at(static_cast<std::size_t>(piece.origin + (place * lines.inner)));
        }
      }
      ASSERT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
    }
  }
}

TEST(TeamShapes, KeepALargeGpuBusyAndEachSumShort) {
  constexpr std::int64_t kMany = std::int64_t{1} << 28;
  for (const Lines lines :
       {Lines{1, kMany, 1}, Lines{1 << 14, 1 << 14, 1}, Lines{kMany / 64, 64, 1},
        Lines{1, 1 << 14, 1 << 14}, Lines{1, kMany / 2, 2}, Lines{1, 64 * kMany, 1}}) {
    const auto teams = cut_lines(lines);
    EXPECT_GE(teams.count() * teams.team, 1 << 19);
    EXPECT_LE(teams.span / teams.team, 1024);
    EXPECT_EQ(teams.span % kPackBytes, 0);
    EXPECT_EQ(kBlock % teams.team, 0);
  }
}

}  // namespace
}  // namespace wick::cuda
