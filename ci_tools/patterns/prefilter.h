#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ci_tools/patterns/pattern.h"

struct hs_database;
struct hs_scratch;

namespace wick::ci {

/// Finds, in one pass over many lines, the literals that patterns require, so that each regular
/// expression runs only on the few lines that could match it.
class Prefilter {
 public:
  struct Hit {
    std::uint32_t end;      ///< the offset just past the literal
    std::uint32_t pattern;  ///< an index into the patterns that the filter was made from
  };

  /// The working memory of one thread.
  class Scratch {
    friend Prefilter;
    std::shared_ptr<hs_scratch> memory_;
  };

  /// Compiles a filter for the patterns of one tier into bytes that can be stored; none if there
  /// are no such patterns. This is the slow part.
  static std::string compile(std::span<const Pattern> patterns, Tier tier);

  explicit Prefilter(std::string_view compiled);

  /// Appends the hits in `text`, lines with a "\n" before and after each,
  /// roughly in order. `scratch` is for this filter alone.
  void scan(std::string_view text, Scratch& scratch, std::vector<Hit>& hits) const;

 private:
  std::shared_ptr<hs_database> database_;
};

}  // namespace wick::ci
