#include "ci_tools/logs/commands.h"

#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxScripts = 2000;
constexpr std::size_t kMaxPathLength = 300;

std::string_view extension(std::string_view word) {
  const auto dot = word.rfind('.');
  return dot == npos ? "" : word.substr(dot + 1);
}

bool is_script(std::string_view word) {
  return word.starts_with("./") || word.starts_with(".\\") ||
         is_one_of(extension(word),
                   {"sh", "bash", "py", "ps1", "bat", "cmd", "js", "mjs", "cjs", "rb", "pl"});
}

bool is_build_file(std::string_view word) {
  return contains(word, "Dockerfile") || contains(word, "Makefile") ||
         is_one_of(extension(word), {"txt", "yml", "yaml", "toml", "mk", "cmake", "gradle"});
}

/// The file that a tool takes its instructions from when none is named.
std::string_view implied_file(std::string_view tool, std::string_view next) {
  if (tool == "make") {
    return "Makefile";
  }
  if (tool == "cmake") {
    return "CMakeLists.txt";
  }
  if (tool == "tox") {
    return "tox.ini";
  }
  if (is_one_of(tool, {"docker", "podman"}) && next.starts_with("build")) {
    return "Dockerfile";
  }
  return is_one_of(tool, {"npm", "yarn", "pnpm"}) && is_one_of(next, {"run", "test"})
             ? "package.json"
             : "";
}

}  // namespace

std::optional<std::string_view> echoed_command(std::string_view line) {
  if (line.starts_with('+')) {
    line.remove_prefix(run_length(line, 0, [](char c) { return c == '+'; }));
    // Not the heading of a diff, nor a banner.
    const bool is_other =
        line.starts_with("  ") || line.starts_with(" b/") || line.ends_with("+++");
    return !is_other && consume(line, " ") ? std::optional(line) : std::nullopt;
  }
  if (consume(line, "$ ") || consume(line, "[command]") || consume(line, "##[command]")) {
    return line;
  }
  return std::nullopt;
}

bool runs_script(std::string_view command) {
  const auto words = split(command.substr(0, kMaxPathLength), " ");
  if (words.empty() || contains(words[0], "=")) {
    return false;
  }
  return is_script(words[0]) || (contains(words[0], "/") && !words[0].starts_with('/')) ||
         (words.size() > 1 && is_script(words[1]) &&
          (words[0].starts_with("python") ||
           is_one_of(words[0], {"bash", "sh", "node", "ruby", "perl", "pwsh"})));
}

bool checks_silently(std::string_view command) {
  return runs_script(command) || command.starts_with("git diff") ||
         is_one_of(command.substr(0, command.find(' ')), {"test", "grep", "diff", "cmp"});
}

bool names_own_machine(std::string_view text) {
  return contains(text, "localhost") || contains(text, "127.0.0.1") || contains(text, "0.0.0.0") ||
         contains(text, "[::1]");
}

void collect_scripts(std::string_view command, std::set<std::string, std::less<>>& scripts) {
  const auto add = [&](std::string_view path) {
    if (!base_name(path).empty() && path.size() <= kMaxPathLength && !contains(path, "://") &&
        scripts.size() < kMaxScripts && !scripts.contains(path)) {
      scripts.emplace(path);
    }
  };
  const auto in_word = [](char c) { return !is_one_of(c, {' ', '"', '\'', ';', '(', ')', '='}); };
  std::string_view previous;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const auto word = command.substr(at, run_length(command, at, in_word));
    at += word.size();
    if (word.empty()) {
      continue;
    }
    const bool is_run = is_one_of(previous, {"", "bash", "sh", "source", ".", "&&", "Run"});
    if (is_script(word) || is_build_file(word) || (is_run && contains(word, "/"))) {
      add(word);
    }
    if (previous == "-m" && contains(word, ".")) {  // a Python module
      add(replace_all(word, ".", "/") + ".py");
    }
    add(implied_file(previous, word));
    previous = word;
  }
  add(implied_file(previous, ""));
}

}  // namespace wick::ci
