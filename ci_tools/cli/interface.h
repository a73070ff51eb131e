// The commands and options as plain data, read from their definition in command_line.cpp. The help,
// the man page and the completion are all written from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

/// An option, or an argument that goes by its position.
struct Parameter {
  std::string name;    ///< without dashes; empty for an argument
  std::string letter;  ///< its short form, if it has one
  std::string value;   ///< what stands for its value, such as FILE; empty for a flag
  std::string help;
  std::vector<std::string> choices = {};
  bool is_required = false;
  bool is_repeated = false;
};

struct Example {
  std::string purpose;
  std::string line;
};

struct Command {
  std::string path;  ///< as it is typed: "wick schema check"
  std::string summary;
  std::vector<Parameter> arguments = {};
  std::vector<Parameter> options = {};
  std::vector<Command> commands = {};
  std::vector<Example> examples = {};

  [[nodiscard]] std::string name() const { return path.substr(path.rfind(' ') + 1); }
};

/// What follows the command's path, such as "[OPTIONS] LOG...".
std::string usage_of(const Command& command);
/// As in "-j, --threads N".
std::string label_of(const Parameter& parameter);
/// Its help, with its choices.
std::string meaning_of(const Parameter& parameter);

std::string to_help(const Command& command);
std::string to_man_page(const Command& program, std::string_view version);
/// `shell` is bash, fish or zsh.
std::string to_completion(const Command& program, std::string_view shell);

}  // namespace wick::ci
