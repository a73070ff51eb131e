// Shell commands as logs echo them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace wick::ci {

/// A quick test that a line which is not empty must pass to be a command.
inline bool may_be_command(std::string_view line) {
  return line[0] == '+' || line[0] == '$' || line[0] == '#' || line.starts_with("[c");
}

/// The command in "+ make", "$ make" or "[command]make".
std::optional<std::string_view> echoed_command(std::string_view line);

/// Whether the command runs a script or a program of the project's, as opposed to a system tool.
bool runs_script(std::string_view command);

/// Whether the command is one that reports a failed check by its exit code alone.
bool checks_silently(std::string_view command);

/// Whether the text has an address of the job's own machine.
bool names_own_machine(std::string_view text);

/// Adds the scripts and build files that `command` uses.
void collect_scripts(std::string_view command, std::set<std::string, std::less<>>& scripts);

}  // namespace wick::ci
