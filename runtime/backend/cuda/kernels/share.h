// One thread's share of the piece of a line that its team works on (see team.h).
//
// Where the piece is contiguous and starts at a multiple of 16 bytes, the members take whole packs
// in turn, and then the elements that are left, also in turn. Otherwise all are single elements.
// For example, in a team of 2, member 0's share of 19 floats is 0-3, 8-11, 16 and 18.
//
// A kernel that makes several passes can have its first `Held` packs kept in registers. They are
// all loaded at the start, so their waits for memory overlap. The rest are read again in each pass.
//
// Invariant: a thread meets its elements in rising order.
#pragma once

#include "runtime/backend/cuda/kernels/team.h"

namespace wick::cuda {

template <typename Stored, std::size_t Held = 0>
class Share {
 public:
  /// `are_others_aligned` is false if another tensor that a pass uses cannot be taken in packs.
  __device__ Share(const Team& team, const void* tensor, bool are_others_aligned = true)
      : team_(team), line_(typed<Stored>(tensor) + team.offset(0)) {
    const auto* first = line_ + team.begin();
    if (team.step() == 1 && is_aligned(first) && are_others_aligned) {
      packs_ = (team.end() - team.begin()) / kLength;
    }
    if constexpr (Held > 0) {
#pragma unroll
      for (std::size_t turn = 0; turn < Held; ++turn) {
        if (const auto pack = pack_in(turn); pack < packs_) {
          held_[turn] = typed<Loaded>(first)[pack];
        }
      }
    }
  }

  /// Calls `visit(values, place)` for each run of elements. `values` is a pack of the computed
  /// type, which may hold only one, and `place` is that of its first in the line.
  template <typename Visit>
  __device__ void each_run(const Visit& visit) const {
    const auto place_of = [&](std::int64_t pack) { return team_.begin() + (pack * kLength); };
    if constexpr (Held > 0) {
#pragma unroll
      for (std::size_t turn = 0; turn < Held; ++turn) {
        if (const auto pack = pack_in(turn); pack < packs_) {
          visit(convert_all<T>(held_[turn]), place_of(pack));
        }
      }
    }
    stream<Loaded, 4>(typed<Loaded>(line_ + team_.begin()), 1, pack_in(Held), packs_,
                      [&](const Loaded& loaded, std::int64_t pack) {
                        visit(convert_all<T>(loaded), place_of(pack));
                      });
    stream<Single, 8>(
        typed<Single>(line_), team_.step(), place_of(packs_) + team_.member(), team_.end(),
        [&](const Single& loaded, std::int64_t place) { visit(convert_all<T>(loaded), place); });
  }

  /// Calls `visit(value, place)` for each element.
  template <typename Visit>
  __device__ void each(const Visit& visit) const {
    each_run([&](const auto& values, std::int64_t place) {
#pragma unroll
      for (std::size_t k = 0; k < values.items.size(); ++k) {
        visit(values.items[k], place + static_cast<std::int64_t>(k));
      }
    });
  }

 private:
  static constexpr auto kLength = kPackBytes / std::int64_t{sizeof(Stored)};
  using T = Computed<Stored>;
  using Loaded = Pack<Stored, kLength>;
  using Single = Pack<Stored, 1>;

  [[nodiscard]] __device__ int pack_in(std::size_t turn) const {
    return team_.member() + (static_cast<int>(turn) * team_.size());
  }

  /// Calls `visit(units[i * step], i)` for this thread's turns from `i` up to `end`. A kernel that
  /// holds nothing has the registers to start `Ahead` loads before it waits for the first.
  template <typename Unit, std::size_t Ahead, typename Visit>
  __device__ void stream(const Unit* units, std::int64_t step, std::int64_t i, std::int64_t end,
                         const Visit& visit) const {
    constexpr auto kAhead = static_cast<std::int64_t>(Held == 0 ? Ahead : Ahead / 2);
    const std::int64_t size = team_.size();
#pragma unroll 1
    for (; i + ((kAhead - 1) * size) < end; i += kAhead * size) {
      std::array<Unit, kAhead> loaded{};
#pragma unroll
      for (std::int64_t k = 0; k < kAhead; ++k) {
        loaded[static_cast<std::size_t>(k)] = units[(i + (k * size)) * step];
      }
#pragma unroll
      for (std::int64_t k = 0; k < kAhead; ++k) {
        visit(loaded[static_cast<std::size_t>(k)], i + (k * size));
      }
    }
#pragma unroll 1
    for (; i < end; i += size) {
      const Unit loaded = units[i * step];
      visit(loaded, i);
    }
  }

  Team team_;
  const Stored* line_;
  std::int64_t packs_ = 0;  ///< in the whole piece
  std::array<Loaded, Held> held_{};
};

}  // namespace wick::cuda
