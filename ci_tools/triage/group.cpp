#include "ci_tools/triage/group.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <span>

#include "ci_tools/logs/sign.h"
#include "ci_tools/text/digest.h"
#include "ci_tools/text/names.h"
#include "ci_tools/text/paths.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxSummary = 200;
constexpr std::size_t kMaxWitnesses = 20;

struct Group {
  std::vector<JudgedFailure> failures;
  std::set<std::string> jobs;

  [[nodiscard]] const Failure& first() const { return failures.front().failure; }
  [[nodiscard]] Verdict verdict() const { return failures.front().judgement.verdict; }

  void take(Group& other) {
    std::ranges::move(other.failures, std::back_inserter(failures));
    jobs.merge(other.jobs);
    other = {};
  }
};

/// Merges each group into the first with the same key. A group with no key stays apart.
template <typename KeyOf>
void merge_by(std::vector<Group>& groups, KeyOf key_of) {
  std::map<std::pair<Verdict, typename std::invoke_result_t<KeyOf, Group&>::value_type>, Group*>
      seen;
  for (auto& group : groups) {
    if (auto key = key_of(group)) {
      if (const auto [place, is_new] = seen.try_emplace({group.verdict(), *key}, &group); !is_new) {
        place->second->take(group);
      }
    }
  }
  std::erase_if(groups, [](const Group& group) { return group.failures.empty(); });
}

/// Linkers and compilers stop after different numbers of errors, so a failure that shows only in
/// jobs that all have another, of the same file or link, belongs with that one.
void merge_partial_builds(std::vector<Group>& groups) {
  const auto unit = [](const Group& group) {
    return group.first().kind == Kind::Link ? "" : base_name(group.first().file);
  };
  for (auto& part : groups) {
    if (!is_one_of(part.first().kind, {Kind::Link, Kind::Compile})) {
      continue;
    }
    const auto whole = std::ranges::find_if(groups, [&](const Group& other) {
      return other.jobs.size() > part.jobs.size() && other.verdict() == part.verdict() &&
             other.first().kind == part.first().kind && unit(other) == unit(part) &&
             std::ranges::includes(other.jobs, part.jobs);
    });
    if (whole != groups.end()) {
      whole->take(part);
    }
  }
  std::erase_if(groups, [](const Group& group) { return group.failures.empty(); });
}

Cause to_cause(Group group) {
  Cause cause;
  cause.kind = group.first().kind;
  cause.id = digest({group.first().signature, name_of(group.verdict())});
  cause.jobs.assign(group.jobs.begin(), group.jobs.end());
  // The failure that points into the change leads, since that is where to start.
  std::ranges::stable_partition(
      group.failures, [](const JudgedFailure& item) { return item.judgement.blame.has_value(); });
  cause.judgement = group.failures.front().judgement;
  auto& evidence = cause.judgement.evidence;
  evidence.clear();
  std::set<std::string> signatures;
  std::set<std::string> witnesses;
  for (auto& item : group.failures) {
    for (const auto& witness : item.judgement.evidence) {
      if (evidence.size() < kMaxWitnesses && witnesses.insert(witness.description).second) {
        evidence.push_back(witness);
      }
    }
    if (signatures.insert(item.failure.signature).second) {
      cause.failures.push_back(std::move(item));
    }
  }
  cause.summary = summarize(cause.failures.front().failure);
  if (cause.failures.size() > 1) {
    cause.summary += fmt::format(" (and {} more)", cause.failures.size() - 1);
  }
  return cause;
}

}  // namespace

std::string summarize(const Failure& failure) {
  const auto lines = lines_of(failure.message);
  std::string message(lines.empty() ? failure.text : lines.front());
  if (message.ends_with(':') && lines.size() > 1) {  // only a heading for the lines below
    for (const auto line :
         std::span(lines).subspan(1, std::min<std::size_t>(lines.size() - 1, 4))) {
      message.append(message.ends_with(':') ? " " : "; ").append(line);
    }
  }
  if (failure.kind == Kind::Schema) {
    message = "schema error: " + message;
  } else if (failure.kind == Kind::Link && !failure.symbol.empty()) {
    message = fmt::format(
        "{}: {}", failure.pattern.ends_with(".undefined") ? "undefined symbol" : "link error",
        plain_symbol(failure.symbol));
  } else if (!failure.test.empty()) {
    message = lines.empty() ? failure.test + " failed" : failure.test + ": " + message;
  } else if (!failure.file.empty() && !lines.empty() && !contains(message, failure.file) &&
             is_one_of(failure.kind, {Kind::Compile, Kind::Lint})) {
    const auto line = failure.source_line > 0 ? fmt::format(":{}", failure.source_line) : "";
    message = fmt::format("{}{}: {}", portable_path(failure.file), line, message);
  }
  return shorten(message, kMaxSummary);
}

std::vector<Cause> group_by_cause(std::vector<JudgedFailure> failures) {
  std::vector<Group> groups;
  for (auto& failure : failures) {
    auto& group = groups.emplace_back();
    group.jobs.insert(failure.job);
    group.failures.push_back(std::move(failure));
  }
  merge_by(groups, [](const Group& group) { return std::optional(group.first().signature); });
  // Within one commit, errors at one line are one mistake, however compilers word them.
  merge_by(groups, [](const Group& group) {
    const auto& failure = group.first();
    return failure.kind == Kind::Compile && failure.source_line > 0
               ? std::optional(std::pair(std::string(base_name(failure.file)), failure.source_line))
               : std::nullopt;
  });
  // Failures of a kind that always come together.
  merge_by(groups, [](const Group& group) {
    const auto& failure = group.first();
    return failure.is_guess() ? std::nullopt : std::optional(std::pair(failure.kind, group.jobs));
  });
  merge_partial_builds(groups);

  std::vector<Cause> causes;
  causes.reserve(groups.size());
  for (auto& group : groups) {
    causes.push_back(to_cause(std::move(group)));
  }
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::pair(cause.judgement.verdict, -std::ssize(cause.jobs));
  });
  return causes;
}

}  // namespace wick::ci
