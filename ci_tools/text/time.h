#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace wick::ci {

using Time = std::chrono::sys_seconds;

inline Time now() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

/// Reads an ISO 8601 date, with or without a time of day. With no zone it is UTC.
std::optional<Time> parse_time(std::string_view text);

/// "2026-03-01".
std::string format_date(Time time);

/// "2026-03-01T10:00:00Z".
std::string format_time(Time time);

}  // namespace wick::ci
