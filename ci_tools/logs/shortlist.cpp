#include "ci_tools/logs/shortlist.h"

#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

/// Lines are searched this many at a time, so that text made of literals cannot pile up hits.
constexpr LineNumber kPiece = 256;

}  // namespace

Shortlist::Shortlist(const PatternSet& patterns, Tier tier, bool exhaustive)
    : patterns_(&patterns),
      tier_(tier),
      exhaustive_(exhaustive),
      scratch_(patterns.filters(tier).size()) {}

void Shortlist::find(const Window& window, LineNumber from, LineNumber to) {
  entries_.clear();
  next_ = 0;
  const auto& rules = patterns_->rules();
  for (auto line = from; exhaustive_ && line < to; ++line) {
    for (std::uint32_t rank = 0; rank < rules.size(); ++rank) {
      if (tier_of(*rules[rank].pattern) == tier_) {
        entries_.push_back({.line = line, .rank = rank});
      }
    }
  }
  for (auto begin = from; !exhaustive_ && begin < to; begin += kPiece) {
    const auto end = std::min(begin + kPiece, to);
    const auto known = std::ssize(entries_);
    for (std::size_t i = 0; i < scratch_.size(); ++i) {
      const auto& filter = patterns_->filters(tier_)[i];
      hits_.clear();
      filter.prefilter.scan(window.text(begin, end), scratch_[i], hits_);
      add_hits(filter, window, begin, end);
    }
    std::sort(entries_.begin() + known, entries_.end());
    entries_.erase(std::unique(entries_.begin() + known, entries_.end()), entries_.end());
  }
}

void Shortlist::add_hits(const PatternSet::Filter& filter, const Window& window, LineNumber from,
                         LineNumber to) {
  const auto origin = window.line(from).offset - 1;  // the text starts with a line break
  LineNumber number = from;
  for (const auto& hit : hits_) {
    const auto offset = origin + hit.end - 1;
    while (number + 1 < to && window.line(number + 1).offset <= offset) {
      ++number;
    }
    while (number > from && window.line(number).offset > offset) {
      --number;
    }
    const auto text = window.text(number);
    const auto indent = indentation(text);
    const auto first = indent < text.size() ? static_cast<std::uint8_t>(text[indent]) : 0;
    const auto& target = filter.targets[hit.pattern];
    if (first >= target.first_min && first <= target.first_max) {
      entries_.push_back({.line = number, .rank = target.rank});
    }
  }
}

}  // namespace wick::ci
