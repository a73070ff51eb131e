#include "ci_tools/init/starting_files.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "ci_tools/config/config.h"
#include "ci_tools/git/repository.h"
#include "ci_tools/init/workflows.h"
#include "ci_tools/input/folder.h"
#include "ci_tools/schemas/catalog.h"
#include "ci_tools/text/embedded.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAnyAction = "OWNER/wick@COMMIT";

/// Mirrors often carry both services' files, so the remote goes first.
std::string ci_in_use(const fs::path& root) {
  std::string remote;
  try {
    const Repository clone(root);
    remote = lowercase(clone.setting("remote." + clone.remote() + ".url"));
  } catch (const GitError&) {  // NOLINT(bugprone-empty-catch): it need not be a repository yet
  }
  if (contains(remote, "github.com")) {
    return "github";
  }
  return contains(remote, "gitlab") || fs::exists(root / ".gitlab-ci.yml") ? "gitlab" : "github";
}

/// Where there are none, `wick schema check` would fail every change.
bool declares_schemas(const fs::path& root, Start& start) try {
  const auto config = find_config(root);
  const auto settings = config ? read_config(*config).schema : SchemaSettings();
  return !Catalog(files_at({root}, root, settings), settings, Workers(0)).is_empty();
} catch (const Error& error) {
  start.notes.push_back(
      fmt::format("There is no check of schemas, because of this: {}", error.what()));
  return false;
}

/// An example without its first words, which say where to put it.
std::string example(std::string_view name) {
  std::string text(embedded_file(name));
  RE2::Replace(&text, R"(\A(?:# For \S+\.\n|(# )For \S+\. ))", R"(\1)");
  return text;
}

void add_github(const fs::path& root, const std::string& action, Start& start) {
  const auto add = [&](const std::string& name, const std::string& text) {
    start.files.push_back(
        {.path = root / kWorkflowFolder / ("wick-" + name),
         .text = replace_all(text, kAnyAction, action.empty() ? kAnyAction : action),
         .next_step =
             action.empty()
                 ? fmt::format("In it, put the place and commit of your copy of Wick for {}.",
                               kAnyAction)
                 : ""});
  };
  auto names = pull_request_workflows(root, start.notes);
  if (names.empty()) {
    names.emplace_back("CI");
    start.notes.emplace_back(
        "No workflow runs on pull requests yet, so triage waits for one called CI.");
  }
  add("triage.yml", replace_all(example("triage.yml"), "[CI]", workflow_filter(names)));
  if (declares_schemas(root, start)) {
    add("schema.yml", example("schema.yml"));
  }
}

void add_gitlab(const fs::path& root, Start& start) {
  static const RE2 kSchemaJob(R"((?m)^wick-schema:\n(?:.+\n)+\n?)");
  auto text = example("gitlab-ci.yml");
  if (!declares_schemas(root, start)) {
    RE2::Replace(&text, kSchemaJob, "");
  }
  start.files.push_back(
      {.path = root / ".gitlab/wick.yml",
       .text = std::move(text),
       .next_step =
           "Add '- local: .gitlab/wick.yml' under 'include:' in .gitlab-ci.yml, and set the "
           "variables that its first line names."});
}

}  // namespace

Start plan_start(const StartRequest& request) {
  if (!fs::is_directory(request.folder)) {
    throw Error(request.folder.string() + ": there is no such folder");
  }
  if (!request.action.empty() &&
      !RE2::FullMatch(request.action, R"(\w[\w.-]*(?:/[\w.-]+)+@[\w./-]+)")) {
    throw Error(fmt::format("--action: '{}' is not like {}", request.action, kAnyAction));
  }
  const auto root = repository_root(request.folder).value_or(fs::absolute(request.folder));
  Start start;
  start.files.push_back(
      {.path = root / kConfigName, .text = std::string(embedded_file("starting.toml"))});
  const auto ci = request.ci.empty() ? ci_in_use(root) : request.ci;
  if (ci == "github") {
    add_github(root, request.action, start);
  } else if (ci == "gitlab") {
    add_gitlab(root, start);
  }
  return start;
}

bool write_starting_file(const StartingFile& file, bool replace) {
  const auto status = fs::symlink_status(file.path);
  if (fs::exists(status) && !replace) {
    return false;
  }
  if (fs::is_symlink(status)) {
    fs::remove(file.path);
  }
  write_file(file.path, file.text);
  return true;
}

}  // namespace wick::ci
