// A pattern as it is written in TOML. docs/patterns.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace wick::ci {

enum class Kind : std::uint8_t {
  Compile,
  Link,
  Schema,
  Test,
  Crash,
  Lint,
  Dependency,
  Timeout,
  Infrastructure,
  Other
};

constexpr std::array<std::string_view, 10> names_of(Kind /*unused*/) {
  return {"compile", "link",       "schema",  "test",           "crash",
          "lint",    "dependency", "timeout", "infrastructure", "other"};
}

enum class Role : std::uint8_t {
  Cause,      ///< explains a failure
  Summary,    ///< names a failed test; folds into that test's cause if the log shows one
  Symptom,    ///< a signal or an abort; folds into a cause just before it
  Hint,       ///< makes a line a good guess
  Wrapper,    ///< only says that something failed
  Noise,      ///< is to be ignored, with its block
  Retry,      ///< what failed just before is tried again, or the test named has now passed
  Success,    ///< the tool finished well, so the errors that it printed were harmless
  Step,       ///< begins a CI step
  Cleanup,    ///< begins a CI step that cannot be why the job failed
  Exit,       ///< ends a CI step, which failed unless the captured code is 0
  End,        ///< the CI says that the job failed, without saying where
  Pass,       ///< the CI says that the job passed
  Truncation  ///< the CI cut the log short
};

constexpr std::array<std::string_view, 14> names_of(Role /*unused*/) {
  return {"cause",   "summary", "symptom", "hint", "wrapper", "noise", "retry",
          "success", "step",    "cleanup", "exit", "end",     "pass",  "truncation"};
}

/// Which lines after the matching one belong to its block.
enum class Shape : std::uint8_t { Line, Indented, Paragraph, Open };

constexpr std::array<std::string_view, 4> names_of(Shape /*unused*/) {
  return {"line", "indented", "paragraph", "open"};
}

/// From this weight on a cause is enough to fail a job. Lighter ones show in passing logs too.
inline constexpr int kStrongWeight = 50;

/// From this weight on a fault, such as a full disk, lasts and breaks whatever follows.
inline constexpr int kLastingWeight = 90;

/// The most lines that a block may reach in either direction.
inline constexpr int kMaxBlockLines = 1000;

using Strings = std::span<const std::string_view>;

/// Holds views only, so that the built-in patterns are constant data and cost nothing at start-up.
struct Pattern {
  std::string_view id;
  std::string_view file;
  int line = 0;
  Role role = Role::Cause;
  Kind kind = Kind::Other;
  Shape block = Shape::Line;
  int weight = 0;
  int max_lines = 0;
  bool container = false;
  bool fails_step = false;
  bool inconclusive = false;
  std::string_view match;
  std::string_view unless;
  std::string_view from;
  std::string_view continues;
  std::string_view until;
  std::string_view through;
  std::string_view needs;
  std::string_view message;
  Strings quote;
  Strings details;
  Strings examples;
  Strings counterexamples;
  std::string_view needle;  ///< text that every matching line holds; worked out from `match`
};

/// Strong patterns are tried on a whole log, weak ones only where a guess is needed.
enum class Tier : std::uint8_t { Strong, Weak };

constexpr Tier tier_of(const Pattern& pattern) {
  return pattern.weight >= kStrongWeight ? Tier::Strong : Tier::Weak;
}

}  // namespace wick::ci
