// How work is shared out among blocks and threads.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/core/shared.h"

namespace wick::cuda {

inline constexpr std::int64_t kWarp = 32;
inline constexpr std::int64_t kBlock = 256;
inline constexpr std::int64_t kPackBytes = 16;  ///< the most that a thread loads at once

struct Grid {
  std::int64_t blocks;
  std::int64_t threads;  ///< in each; always whole warps
};

/// For one or more threads.
constexpr Grid grid_for(std::int64_t threads) {
  return {.blocks = divide_up(threads, kBlock),
          .threads = std::min(divide_up(threads, kWarp) * kWarp, kBlock)};
}

/// A contiguous tensor as `outer * inner` lines of `length` elements, which are `inner` apart.
struct Lines {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

/// Each line is cut into `pieces` of `span` elements, and `team` threads share a piece. Pieces are
/// numbered as a tensor of the sizes [outer, pieces, inner] is.
struct Teams {
  struct Piece {
    std::int64_t origin = 0;  ///< where its line starts
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };

  [[nodiscard]] constexpr std::int64_t count() const { return lines.outer * pieces * lines.inner; }

  /// Empty from `count()` on, since spare threads still take part in their warp's exchanges.
  [[nodiscard]] constexpr Piece piece(std::int64_t number) const {
    if (number >= count()) {
      return {};
    }
    const auto row = lines.inner == 1 ? number : number / lines.inner;
    const auto outer = pieces == 1 ? row : row / pieces;
    const auto begin = (row - (outer * pieces)) * span;
    return {.origin = (outer * lines.length * lines.inner) + (number - (row * lines.inner)),
            .begin = begin,
            .end = begin + span < lines.length ? begin + span : lines.length};
  }

  Lines lines;
  std::int64_t pieces = 1;
  std::int64_t span = 1;
  std::int64_t team = 1;  ///< a power of two up to a block
};

/// A thread keeps up to this many elements of its line in registers.
inline constexpr std::int64_t kHeldElements = 32;

/// Neighbouring threads read neighbouring elements: along a line if that is contiguous, and
/// otherwise across lines. A team of several warps has to wait at barriers, so a line gets one only
/// if a single warp could not hold it.
constexpr Teams whole_lines(const Lines& lines) {
  constexpr std::int64_t kFewest = 8;
  const auto within_warp = std::clamp<std::int64_t>(lines.length / kFewest, 1, kWarp);
  const auto to_hold = std::min(divide_up(lines.length, kHeldElements), kBlock);
  const auto team = std::max(std::bit_floor(static_cast<std::uint64_t>(within_warp)),
                             std::bit_ceil(static_cast<std::uint64_t>(to_hold)));
  return {.lines = lines,
          .pieces = 1,
          .span = lines.length,
          .team = lines.inner == 1 ? static_cast<std::int64_t>(team) : 1};
}

/// Cuts lines until a large GPU is busy, and until no thread adds up enough floats to lose digits.
/// It depends on the sizes alone, so results do not vary from one card to another.
constexpr Teams cut_lines(const Lines& lines) {
  constexpr std::int64_t kBusy = 1 << 20;
  constexpr std::int64_t kFewest = 32;
  constexpr std::int64_t kMost = 1024;
  auto teams = whole_lines(lines);
  const auto pieces = divide_up(kBusy, std::max<std::int64_t>(teams.count() * teams.team, 1));
  const auto each = std::clamp(divide_up(lines.length, pieces * teams.team), kFewest, kMost);
  // A multiple of any pack, so that each piece is as well aligned as its line.
  teams.span = divide_up(each, kPackBytes) * kPackBytes * teams.team;
  teams.pieces = std::max<std::int64_t>(divide_up(lines.length, teams.span), 1);
  return teams;
}

/// For running sums, whose teams have at most a warp. Cutting a line means reading it twice, so
/// that is done only if there are too few lines to keep a GPU busy.
constexpr Teams scanned_lines(const Lines& lines) {
  constexpr std::int64_t kBusy = 1 << 17;
  constexpr std::int64_t kEach = 64;
  auto teams = whole_lines(lines);
  teams.team = std::min(teams.team, kWarp);
  if (teams.count() * teams.team < kBusy) {
    teams.span = std::min(kEach * teams.team, lines.length);
    teams.pieces = divide_up(lines.length, teams.span);
  }
  return teams;
}

}  // namespace wick::cuda
