#pragma once

#include <string_view>
#include <thread>

#include "ci_tools/input/workers.h"

namespace wick::ci {

/// Writes a result to standard output. Throws Error if that fails, as on a full disk.
void print(std::string_view text);

/// Writes one line to standard error.
void complain(std::string_view message);

/// `choice` is "always", "never", or "auto": on a terminal, unless NO_COLOR is set.
bool use_colour(std::string_view choice);

/// While this lives, shows on standard error how far the workers are, if that is a terminal and
/// the work takes long enough to notice.
class ProgressBar {
 public:
  explicit ProgressBar(const Workers& workers);
  /// Shows what `line` returns, which is called on another thread.
  explicit ProgressBar(std::function<std::string()> line);

 private:
  std::jthread thread_;
};

}  // namespace wick::ci
