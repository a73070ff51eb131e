#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ci_tools/patterns/pattern.h"

namespace wick::ci {

using LineNumber = std::int64_t;

/// One thing that went wrong in a job.
struct Failure {
  LineNumber line = 0;  ///< the line that a person would quote
  LineNumber first_line = 0;
  LineNumber last_line = 0;
  std::string text;  ///< that line, cleaned
  Kind kind = Kind::Other;
  std::string pattern;  ///< empty for a guess

  std::string message;  ///< what went wrong, without where; may have several lines
  std::string test;
  std::string context;  ///< tells like failures apart: a test's package, the statement that failed
  std::string file;
  int source_line = 0;
  std::string symbol;  ///< a function, a name, a host or a schema

  std::string excerpt;  ///< the part of the block around `line`
  LineNumber excerpt_line = 0;
  std::string step;
  std::string job;  ///< for logs that hold several jobs
  std::string log;  ///< within a run, the file that shows it

  /// Equal for one cause in different jobs, whichever compiler or linker reports it.
  std::string signature;
  /// Stricter: equal only for the very same failure. Excuses compare this.
  std::string fingerprint;
  int count = 1;

  /// The fingerprint says enough to tell this failure from others.
  bool specific = false;
  /// A guess, or a kind of line that passing logs hold too. Its fingerprint covers all that the
  /// failing command printed, since the real cause may be anywhere in that.
  bool tentative = false;
  /// Not a cause, but a sign that the step's causes do not fully explain how it ended.
  bool loose_end = false;

  /// A fault, such as running out of memory, that the change may as well have caused.
  bool inconclusive = false;
  /// The CI itself gives this as the reason why the job ended.
  bool ends_job = false;

  [[nodiscard]] bool is_guess() const { return pattern.empty(); }
};

/// What one log or test report shows.
struct Findings {
  std::vector<Failure> failures;  ///< best first
  /// Why failures may be missing from the list; empty if the log is whole.
  std::string incomplete;
  /// The scripts and build files that the log shows in use, spelled as there.
  std::vector<std::string> scripts;
};

}  // namespace wick::ci
