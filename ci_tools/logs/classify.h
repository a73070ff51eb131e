// The way in to this folder: from the bytes of a log or a test report to its failures.
#pragma once

#include <functional>
#include <string_view>

#include "ci_tools/logs/baseline.h"
#include "ci_tools/logs/failure.h"
#include "ci_tools/logs/scan.h"

namespace wick::ci {

/// Gives the next piece of a file, valid until the next call; an empty one at the end.
using ByteSource = std::function<std::string_view()>;

/// A source that gives `bytes` at once. They must outlive it.
ByteSource bytes_of(std::string_view bytes);

/// The first half of `classify`, for a log.
ScannedLog scan_log(const ByteSource& source, const PatternSet& patterns, ScanOptions options);

/// Finds the failures in a log or a JUnit report. `baseline` may be null. Throws Error for
/// input that cannot be read.
Findings classify(const ByteSource& source, const PatternSet& patterns,
                  const Baseline* baseline = nullptr, const ScanOptions& options = {});

/// Adds what a passing log prints to `baseline`.
void learn_baseline(const ByteSource& source, const PatternSet& patterns, Baseline& baseline);

}  // namespace wick::ci
