#include <fmt/format.h>

#include "ci_tools/cli/interface.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr std::string_view kDescription = R"(.SH DESCRIPTION
.B wick triage
reads a pull request's failed CI jobs, finds the line that explains each, and groups them by cause.
It says whether a cause is introduced by the change, broken on the base, flaky or infrastructure,
and excuses a failure only when it can name a witness.
.PP
.B wick schema
checks PyTorch-style operator schemas, and their compatibility between two commits, with no build.
.PP
Results go to standard output; progress and errors go to standard error.
)";

constexpr std::string_view kEnding = R"(.SH EXIT STATUS
.TP
.B 0
Nothing blocks.
.TP
.B 1
There are findings that block.
.TP
.B 2
Wick could not do the job.
.SH ENVIRONMENT
.TP
.BR GITHUB_TOKEN ", " GH_TOKEN ", " GITLAB_TOKEN
The token for a live pull request.
.TP
.B WICK_TOKEN
The token that a server asks of its users.
.TP
.B SSL_CERT_FILE
A file of certificates to trust for HTTPS.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I wick.toml
The settings, at the root of the repository.
.TP
.I run.json
Describes the jobs of a run, in the folder of their logs.
.TP
.I ~/.local/share/wick/history.db
The history, unless XDG_DATA_HOME names another folder for it.
.TP
.IR share/wick/wick.schema.json ", " share/wick/run.schema.json
JSON Schemas of the first two, where Wick is installed.
)";

/// Keeps dashes and quotes as they are typed, so that they can be searched for and copied.
std::string roff(std::string_view text) {
  auto escaped = replace_all(text, "\\", "\\e");
  for (const auto& [from, to] :
       {std::pair("-", "\\-"), {"'", "\\(aq"}, {"~", "\\(ti"}, {"^", "\\(ha"}}) {
    escaped = replace_all(escaped, from, to);
  }
  return (text.starts_with('.') ? "\\&" : "") + escaped;
}

std::string entries(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const auto& parameter : parameters) {
    auto name = label_of(parameter);
    name.resize(name.size() - parameter.value.size());
    if (parameter.name != "help") {
      text += fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}.\n", roff(name), roff(parameter.value),
                          roff(meaning_of(parameter)));
    }
  }
  return text;
}

std::string sections(const Command& command) {
  std::string text;
  for (const auto& below : command.commands) {
    text += sections(below);
  }
  if (!command.commands.empty()) {
    return text;
  }
  text = fmt::format(".SS {} {}\n{}.\n{}{}", roff(command.path), roff(usage_of(command)),
                     roff(command.summary), entries(command.arguments), entries(command.options));
  for (const auto& example : command.examples) {
    text += fmt::format(".PP\n{}:\n.RS\n.EX\n{}\n.EE\n.RE\n", roff(example.purpose),
                        roff(example.line));
  }
  return text;
}

}  // namespace

std::string to_man_page(const Command& program, std::string_view version) {
  return fmt::format(
      ".TH WICK 1 \"\" \"Wick {}\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\nwick \\- {}\n.SH SYNOPSIS\n.B "
      "wick\n{}\n{}"
      ".SH OPTIONS\n.TP\n\\fB\\-h, \\-\\-help\\fR\nDescribe the command that it follows.\n{}"
      ".SH COMMANDS\n{}{}",
      version, roff(program.summary), usage_of(program), kDescription, entries(program.options),
      sections(program), kEnding);
}

}  // namespace wick::ci
