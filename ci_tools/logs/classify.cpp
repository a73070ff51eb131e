#include "ci_tools/logs/classify.h"

#include <utility>

#include "ci_tools/error.h"
#include "ci_tools/logs/circleci.h"
#include "ci_tools/logs/junit.h"
#include "ci_tools/logs/rank.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxDocumentSize = std::size_t{256} << 20U;

std::string read_whole(std::string_view first, const ByteSource& source) {
  std::string whole;
  for (auto piece = first; !piece.empty(); piece = source()) {
    if (whole.size() + piece.size() > kMaxDocumentSize) {
      throw LimitError("it is an XML or JSON document larger than the limit of 256 MiB");
    }
    whole.append(piece);
  }
  return whole;
}

ScannedLog scan(std::string_view first, const ByteSource& source, const PatternSet& patterns,
                ScanOptions options) {
  Scanner scanner(patterns, std::move(options));
  if (looks_like_circleci(first)) {
    scanner.feed(circleci_text(read_whole(first, source)));
    return scanner.finish();
  }
  for (auto piece = first; !piece.empty(); piece = source()) {
    scanner.feed(piece);
  }
  return scanner.finish();
}

}  // namespace

ByteSource bytes_of(std::string_view bytes) {
  return [bytes]() mutable { return std::exchange(bytes, {}); };
}

ScannedLog scan_log(const ByteSource& source, const PatternSet& patterns, ScanOptions options) {
  return scan(source(), source, patterns, std::move(options));
}

Findings classify(const ByteSource& source, const PatternSet& patterns, const Baseline* baseline,
                  const ScanOptions& options) {
  const auto piece = source();
  if (!looks_like_junit(piece)) {
    return rank(scan(piece, source, patterns, options), patterns, baseline, options);
  }
  return read_junit(read_whole(piece, source));
}

void learn_baseline(const ByteSource& source, const PatternSet& patterns, Baseline& baseline) {
  ScanOptions options;
  options.observer = [&](LineNumber /*number*/, std::string_view text, const Pattern* /*by*/) {
    baseline.add_line(text);
  };
  baseline.add_findings(scan_log(source, patterns, std::move(options)));
}

}  // namespace wick::ci
