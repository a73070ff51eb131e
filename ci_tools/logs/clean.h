// Reduces a raw log line to what the tool printed, keeping what the CI service said about it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

/// Structure that a CI service writes outside the visible text.
struct Marker {
  enum class Type : std::uint8_t { TimerStart, TimerEnd, Section, JobStep };
  Type type;
  std::string name;  ///< Travis's timer, GitLab's section, or the step in `gh run view --log`
  std::string job;
};

struct CleanLine {
  std::string_view text;   ///< valid until the next line is cleaned
  bool annotated = false;  ///< the CI marked it as an error
  bool red = false;
  bool continues = false;  ///< it is the rest of the previous line
};

/// Cleans the lines of one log, in order.
class Cleaner {
 public:
  /// `raw` has no line ending, and if `is_plain` nothing that `find_special` finds.
  /// Markers on the line are appended to `markers`.
  CleanLine clean(std::string_view raw, bool is_plain, std::vector<Marker>& markers);

  /// Whether the log is from a service that always ends a failed job's log by saying so.
  [[nodiscard]] bool promises_ending() const { return promises_ending_; }

 private:
  void render(CleanLine& line, std::vector<Marker>& markers);
  bool read_marker(std::string_view piece, std::vector<Marker>& markers);
  void strip_job_and_step(std::string_view& text, std::vector<Marker>& markers);
  bool strip_prefix(CleanLine& line);
  bool strip_numeric_prefix(CleanLine& line);
  bool strip_bracketed_prefix(std::string_view& text);

  std::string rendered_;
  std::string job_and_step_;

  std::vector<std::string> branches_;
  bool promises_ending_ = false;
  bool clock_gap_ = true;
  bool in_ctest_ = false;
  bool in_jenkins_ = false;
};

}  // namespace wick::ci
