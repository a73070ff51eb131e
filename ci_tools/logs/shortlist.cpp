#include "ci_tools/logs/shortlist.h"

#include "ci_tools/text/strings.h"

namespace wick::ci {

Shortlist::Shortlist(const PatternSet& patterns, bool exhaustive)
    : patterns_(&patterns), exhaustive_(exhaustive), scratch_(patterns.filters().size()) {}

std::span<const Shortlist::Entry> Shortlist::find(const Window& window, LineNumber from,
                                                  LineNumber to) {
  entries_.clear();
  if (exhaustive_) {
    for (std::uint32_t line = 0; line < to - from; ++line) {
      for (std::uint32_t rank = 0; rank < patterns_->rules().size(); ++rank) {
        entries_.push_back({.line = line, .rank = rank});
      }
    }
    return entries_;
  }
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    const auto& filter = patterns_->filters()[i];
    // In pieces, so that text made of little but literals cannot pile up hits.
    constexpr LineNumber kPiece = 256;
    for (auto begin = from; begin < to; begin += kPiece) {
      const auto end = std::min(begin + kPiece, to);
      const auto known = static_cast<std::ptrdiff_t>(entries_.size());
      hits_.clear();
      filter.prefilter.scan(window.text(begin, end), scratch_[i], hits_);
      add_hits(filter, window, begin, end);
      const auto added = std::span(entries_).subspan(static_cast<std::size_t>(known));
      for (auto& entry : added) {
        entry.line += static_cast<std::uint32_t>(begin - from);
      }
      std::ranges::sort(added);
      entries_.erase(std::unique(entries_.begin() + known, entries_.end()), entries_.end());
    }
  }
  if (scratch_.size() > 1) {
    std::ranges::sort(entries_);
  }
  return entries_;
}

void Shortlist::add_hits(const PatternSet::Filter& filter, const Window& window, LineNumber from,
                         LineNumber to) {
  const auto origin = window.line(from).offset;
  LineNumber number = from;
  LineNumber looked_at = 0;
  std::uint8_t first = 0;
  for (const auto& hit : hits_) {
    const auto offset = origin + hit.end - 1;
    while (number + 1 < to && window.line(number + 1).offset <= offset) {
      ++number;
    }
    while (window.line(number).offset > offset) {
      --number;
    }
    if (number != looked_at) {
      const auto text = trim(window.text(number));
      first = text.empty() ? 0 : static_cast<std::uint8_t>(text[0]);
      looked_at = number;
    }
    const auto& target = filter.targets[hit.pattern];
    if (first >= target.first_min && first <= target.first_max) {
      entries_.push_back({.line = static_cast<std::uint32_t>(number - from), .rank = target.rank});
    }
  }
}

}  // namespace wick::ci
