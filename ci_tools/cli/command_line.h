#pragma once

namespace wick::ci {

/// Parses the arguments and runs their command. Returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace wick::ci
