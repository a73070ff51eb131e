// What the scanner hands to the ranking: a log's steps, with all that might explain them.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ci_tools/logs/failure.h"

namespace wick::ci {

struct Candidate {
  Failure failure;
  Role role = Role::Cause;
  int weight = 0;
  const Pattern* pattern = nullptr;  ///< null for red and annotated lines, and for guesses
  LineNumber command = 0;            ///< the line of the command that printed it
  LineNumber retried_at = 0;         ///< the line that showed it to be over, or 0
  bool superseded = false;           ///< another cause says the same, and more
};

/// The last thing that a step printed, other than wrappers and noise.
struct Tail {
  Candidate guess;
  bool from_script = false;
  /// All that the command printed. Empty if that was too much, or if it was not the last to run.
  std::string output;
};

struct Step {
  enum class Outcome : std::uint8_t { Unknown, Passed, Failed };

  std::string name;
  std::string job;
  Outcome outcome = Outcome::Unknown;
  bool is_cleanup = false;
  bool is_aftermath = false;  ///< what follows an exit code, up to the next step

  std::vector<Candidate> causes;  ///< summaries and symptoms too, in log order
  std::deque<Candidate> hints;    ///< the latest few
  std::optional<Candidate> first_wrapper;
  std::optional<Candidate> tally;  ///< the wrapper that counts the most failed tests
  std::optional<Candidate> exit;
  std::optional<Tail> tail;
  int failed_tests = 0;
  int exit_code = 0;

  LineNumber last_output = 0;
  LineNumber last_command = 0;  ///< routine ones aside
  LineNumber last_wrapper = 0;
  LineNumber last_annotation = 0;
};

struct ScannedLog {
  std::deque<Step> steps;
  std::string incomplete;
  std::vector<std::string> scripts;
};

}  // namespace wick::ci
