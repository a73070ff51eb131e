#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "ci_tools/logs/window.h"
#include "ci_tools/patterns/pattern_set.h"

namespace wick::ci {

/// Lists, for a stretch of lines, the rules that are worth trying on each.
class Shortlist {
 public:
  struct Entry {
    std::uint32_t line;  ///< counted from the start of the stretch
    std::uint32_t rank;  ///< an index into PatternSet::rules()
    auto operator<=>(const Entry&) const = default;
  };

  /// With `exhaustive`, every rule is listed for every line: the reference that tests compare with.
  Shortlist(const PatternSet& patterns, bool exhaustive);

  /// The entries for lines [from, to), sorted. Valid until the next call.
  std::span<const Entry> find(const Window& window, LineNumber from, LineNumber to);

 private:
  void add_hits(const PatternSet::Filter& filter, const Window& window, LineNumber from,
                LineNumber to);

  const PatternSet* patterns_;
  bool exhaustive_;
  std::vector<Prefilter::Scratch> scratch_;
  std::vector<Prefilter::Hit> hits_;
  std::vector<Entry> entries_;
};

}  // namespace wick::ci
