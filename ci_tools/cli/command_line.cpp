#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <clocale>
#include <map>

#include "ci_tools/cli/commands.h"
#include "ci_tools/cli/console.h"
#include "ci_tools/error.h"

namespace wick::ci {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "wick " WICK_VERSION);
    app_.footer("Exit status: 0 nothing blocks, 1 findings that block, 2 could not do the job.");
    app_.require_subcommand(0, 1);
    add_triage();
    add_classify();
    add_record();
    add_sync();
    add_flaky();
    add_server();
    add_patterns();
    add_schema();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kNothingBlocks : kCouldNotRun;
    }
    for (const auto& [command, action] : actions_) {
      if (command->parsed()) {
        if (options_.inputs.empty() && command->get_name() == "classify") {
          read_standard_input();
        }
        return action(options_);
      }
    }
    std::cerr << app_.help();
    return kCouldNotRun;
  }

 private:
  using Action = int (*)(const Options&);

  void read_standard_input() {
    if (isatty(STDIN_FILENO) == 1) {
      throw Error("name a log, or pipe one in; see 'wick classify --help'");
    }
    options_.inputs.emplace_back("-");
  }

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description,
                const std::string& example, Action action) {
    auto& command = *parent.add_subcommand(name, description);
    command.footer("Example: " + example);
    command.add_option("--config", options_.config, "Settings to use in place of wick.toml")
        ->type_name("FILE");
    actions_[&command] = action;
    return command;
  }

  void add_format(CLI::App& command, const std::vector<std::string>& formats) {
    command.add_option("--format", options_.format, "How to print the result")
        ->transform(CLI::IsMember(formats, CLI::ignore_case))
        ->capture_default_str();
  }

  void add_report_options(CLI::App& command, const std::vector<std::string>& formats = {
                                                 "terminal", "json", "markdown"}) {
    add_format(command, formats);
    command.add_option("--color", options_.colour, "Colour on the terminal; auto honours NO_COLOR")
        ->check(CLI::IsMember({"auto", "always", "never"}))
        ->capture_default_str();
    command.add_flag("--all", options_.all, "On the terminal, leave nothing out of long lists");
    add_threads(command);
  }

  void add_threads(CLI::App& command) {
    command
        .add_option("-j,--threads", options_.threads, "Files to read at once (default: all cores)")
        ->check(CLI::Range(1, 1024));
  }

  void add_db(CLI::App& command) {
    command
        .add_option(
            "--db", options_.db,
            "The history: a file, or postgresql://... (default: ~/.local/share/wick/history.db)")
        ->type_name("DB");
  }

  void add_days(CLI::App& command) {
    command
        .add_option("--days", options_.days, "How far back from the newest commit (default: 14)")
        ->check(CLI::Range(1, 3650));
  }

  void add_service(CLI::App& command, const std::string& pull, const std::string& request) {
    auto* github =
        command.add_option("--github", options_.github, "The token is in GITHUB_TOKEN or GH_TOKEN")
            ->type_name("OWNER/REPO" + pull);
    command.add_option("--gitlab", options_.gitlab, "The token is in GITLAB_TOKEN")
        ->type_name("GROUP/PROJECT" + request)
        ->excludes(github);
    command.add_option("--api-url", options_.api_url, "The API of a server of your own")
        ->type_name("URL");
    command.add_option("--max-calls", options_.max_calls, "The most calls to make")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
    command
        .add_option("--max-wait", options_.max_wait, "The most seconds to wait for a rate limit")
        ->check(CLI::Range(0, 86'400))
        ->capture_default_str();
    command.add_option("--connections", options_.connections, "Calls to make at once")
        ->check(CLI::Range(1, 64))
        ->capture_default_str();
  }

  void add_baseline(CLI::App& command) {
    command
        .add_option("--baseline", options_.baselines, "A passing log, whose lines are discounted")
        ->type_name("LOG")
        ->allow_extra_args(false);
  }

  void add_triage() {
    auto& command = add(app_, "triage", "Group failed jobs by cause, and judge each cause",
                        "wick triage --github OWNER/REPO#17 --comment", run_triage);
    command
        .add_option("RUN", options_.inputs,
                    "A pull request's URL, or a folder or archive of logs (default: the pull "
                    "request of this clone or CI job)")
        ->expected(0, 1);
    add_service(command, "#17", "!17");
    command.add_flag("--comment", options_.comment, "Keep one comment on the pull request");
    command.add_flag("--rerun", options_.rerun, "Re-run the jobs that are flaky or infrastructure");
    command.add_flag("--dry-run", options_.dry_run,
                     "Show the comment and the re-runs; write nothing");
    command.add_flag("--no-queue", options_.no_queue,
                     "Judge the head, even if the merge queue ran since");
    command
        .add_option("--save", options_.save,
                    "Write the run and its evidence, for 'wick triage DIR'")
        ->type_name("DIR");
    command
        .add_option("--summary", options_.summary, "Also add the report, as Markdown, to this file")
        ->type_name("FILE");
    add_db(command);
    command.add_option("--repo", options_.repo, "A git clone that supplies the base and the diff")
        ->type_name("DIR");
    command
        .add_option("--fail-on", options_.fail_on,
                    "What blocks: verdicts, untested or none (default: introduced,unknown)")
        ->type_name("LIST")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_report_options(command, {"terminal", "json", "markdown", "github", "html"});
  }

  void add_sync() {
    auto& command = add(app_, "sync", "Record a branch's recent CI from GitHub or GitLab",
                        "wick sync --github OWNER/REPO --days 30", run_sync);
    add_service(command, "", "");
    command.add_option("--branch", options_.branch, "The branch (default: the repository's)");
    add_days(command);
    add_db(command);
    add_format(command, {"terminal", "json"});
    add_threads(command);
  }

  void add_flaky() {
    auto& command = add(app_, "flaky", "List the history's flaky tests, with their rates and costs",
                        "wick flaky --days 30", run_flaky);
    command.add_option("REPOSITORY", options_.inputs, "As in OWNER/REPO (default: all)")
        ->expected(0, 1);
    add_days(command);
    add_db(command);
    add_report_options(command, {"terminal", "json"});
  }

  void add_server() {
    auto& server = options_.server;
    const auto add_number = [](CLI::App& command, const char* name, int& value, int least, int most,
                               const char* help) {
      command.add_option(name, value, help)->check(CLI::Range(least, most))->capture_default_str();
    };
    auto& serve =
        add(app_, "serve", "Take webhooks and uploads, post verdicts, and show the dashboard",
            "wick serve --db history.db --port 8080", run_serve);
    serve.add_option("--host", server.host, "The IP address to listen on")->capture_default_str();
    add_number(serve, "--port", server.port, 0, 65535, "0 picks a free one");
    serve
        .add_option("--reads", server.reads,
                    "Whether reading needs a token (default: not on loopback)")
        ->check(CLI::IsMember({"open", "token"}));
    add_number(serve, "--max-rate", server.max_rate, 1, 1'000'000,
               "Requests a second from one address");
    auto& worker = add(app_, "worker", "Do a server's queued work, in a process of its own",
                       "wick worker --db postgresql:///wick", run_worker);
    for (auto* command : {&serve, &worker}) {
      add_db(*command);
      add_number(*command, "--workers", server.workers, 0, 256, "Tasks to work on at once");
      add_number(*command, "--keep-days", server.keep_days, 0, 36'500,
                 "Delete older runs; 0 keeps all");
      add_number(*command, "--delay", server.delay, 0, 3600,
                 "Seconds that events are gathered for");
      add_number(*command, "--lease", server.lease, 1, 3600,
                 "Seconds until a dead worker's task is taken over");
      command->add_flag("--no-comment", server.no_comment, "Judge, but write no comment");
      command->add_flag("--rerun", server.rerun,
                        "Re-run the jobs that are flaky or infrastructure");
    }
    add(app_, "copy", "Copy one history into another, such as from SQLite to PostgreSQL",
        "wick copy history.db postgresql:///wick", run_copy)
        .add_option("DBS", options_.inputs, "The source, then the destination")
        ->required()
        ->expected(2);
  }

  void add_classify() {
    auto& command = add(app_, "classify", "Find the lines that explain why logs failed",
                        "gh run view --log-failed | wick classify", run_classify);
    command.add_option("LOG", options_.inputs,
                       "Logs, JUnit reports, folders or archives (default: standard input)");
    add_baseline(command);
    add_report_options(command);
  }

  void add_record() {
    auto& command = add(app_, "record", "Add runs to the history that verdicts draw on",
                        "wick record runs/main-*", run_record);
    command.add_option("RUN", options_.inputs, "Folders or archives with a run.json")->required();
    add_db(command);
    add_format(command, {"terminal", "json"});
    add_threads(command);
  }

  void add_patterns() {
    auto& patterns = *app_.add_subcommand("patterns", "List, test and explain failure patterns");
    patterns.require_subcommand(1);
    add_format(add(patterns, "list", "List the patterns in force", "wick patterns list",
                   run_patterns_list),
               {"terminal", "json"});
    add(patterns, "test", "Run every pattern's examples", "wick patterns test", run_patterns_test);
    auto& explain = add(patterns, "explain", "Show why a line of a log won, and why others lost",
                        "wick patterns explain build.log --line 120", run_patterns_explain);
    explain.add_option("LOG", options_.inputs, "A log, or - for standard input")
        ->required()
        ->expected(1);
    explain.add_option("--line", options_.line, "Explain this line alone")
        ->check(CLI::PositiveNumber);
    add_baseline(explain);
  }

  void add_schema() {
    auto& schema = *app_.add_subcommand("schema", "Check operator schemas, with no build");
    schema.require_subcommand(1);
    auto& check =
        add(schema, "check", "Lint a change, and compare its schemas with those of its base",
            "wick schema check --base origin/main... --format github", run_schema_check);
    check.add_option("--repo", options_.repo, "The repository (default: the one you are in)")
        ->type_name("DIR");
    check
        .add_option(
            "--base", options_.base,
            "The old side; REV... is the merge base with REV (default: with the default branch)")
        ->type_name("REV");
    check.add_option("--head", options_.head, "The new side (default: the work tree)")
        ->type_name("REV");
    check
        .add_option("--released", options_.released,
                    "The last release; what it lacks is free to change")
        ->type_name("REV");

    auto& lint = add(schema, "lint", "Find the mistakes in declared schemas",
                     "wick schema lint --fix csrc/", run_schema_lint);
    lint.add_option("PATH", options_.inputs, "Files or folders (default: the current folder)");
    lint.add_flag("--fix", options_.fix, "Rewrite the sources where the fix is clear");

    auto& diff = add(schema, "diff", "Compare the schemas in two files or folders",
                     "wick schema diff v1.txt v2.txt", run_schema_diff);
    diff.add_option("PATHS", options_.inputs, "The old side, then the new")
        ->required()
        ->expected(2);

    for (auto* command : {&check, &diff}) {
      command->add_option("--rules", options_.rules, "Whose verdicts to give (default: wick)")
          ->transform(CLI::IsMember({"wick", "pytorch"}, CLI::ignore_case));
    }
    for (auto* command : {&check, &lint, &diff}) {
      add_report_options(*command, {"terminal", "json", "markdown", "github", "sarif", "junit"});
    }

    auto& dump = add(schema, "dump", "List the declared schemas, one on each line",
                     "wick schema dump --rev v1.0 > v1.txt", run_schema_dump);
    dump.add_option("PATH", options_.inputs,
                    "Files or folders; with --repo or --rev, from the repository's root");
    dump.add_option("--repo", options_.repo, "The repository (default: the one you are in)")
        ->type_name("DIR");
    dump.add_option("--rev", options_.head, "A commit to read in place of the work tree")
        ->type_name("REV");
    add_format(dump, {"terminal", "json"});
    add_threads(dump);
  }

  CLI::App app_{
      "Wick finds why CI failed and whether a change is at fault, and checks operator schemas.",
      "wick"};
  Options options_;
  std::map<const CLI::App*, Action> actions_;
};

}  // namespace
}  // namespace wick::ci

int main(int argc, char** argv) {
  // libarchive decodes the names of members into the locale's encoding.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));  // NOLINT(concurrency-mt-unsafe)
  // Each log needs the same few large buffers. Keeping them saves faulting their pages in again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
  try {
    return wick::ci::CommandLine().run(argc, argv);
  } catch (const std::exception& error) {
    wick::ci::complain(error.what());
    return wick::ci::kCouldNotRun;
  }
}
