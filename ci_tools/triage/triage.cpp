#include "ci_tools/triage/triage.h"

#include <algorithm>
#include <utility>

#include "ci_tools/triage/blame.h"
#include "ci_tools/triage/change.h"
#include "ci_tools/triage/judge.h"
#include "ci_tools/triage/leftovers.h"
#include "ci_tools/triage/saved_case.h"

namespace wick::ci {
namespace {

/// A run may list only its latest attempts. Passes that were recorded earlier still count.
void add_recorded_passes(Run& run, const Evidence& evidence) {
  for (const auto& other : evidence.history) {
    if (!same_commit(other.commit, run.commit) || other.pull.has_value() != run.pull.has_value() ||
        !(same_commit(other.base(), run.base()) || other.base() == run.base())) {
      continue;
    }
    for (const auto& job : other.jobs) {
      const auto is_failed_try = [&](const Job& own) {
        return own.name == job.name && own.needs_verdict();
      };
      if (job.status == Status::Passed && run.passing_attempt(job.name) == nullptr &&
          std::ranges::any_of(run.jobs, is_failed_try) &&
          std::ranges::none_of(run.jobs, [&](const Job& own) {
            return own.name == job.name && own.attempt == job.attempt;
          })) {
        run.jobs.push_back(job);
      }
    }
  }
}

}  // namespace

Report judge_case(Case& subject, History* history, Workers& workers, const std::string& save_to) {
  auto& run = subject.source.run;
  auto& evidence = subject.evidence;
  const auto& patterns = *subject.config.patterns;
  evidence.history.clear();
  evidence.leftovers.clear();
  std::optional<Past> past;
  if (history != nullptr) {
    past.emplace(*history, run, subject.config.triage, evidence);
  }
  if (!std::exchange(subject.is_classified, true)) {
    const auto baseline = [&](const Job& job) {
      return past ? past->baseline(job, patterns) : std::nullopt;
    };
    classify_jobs(subject.source, patterns, baseline, workers);
  }
  if (past) {
    past->load_jobs(run, patterns, workers);
  }
  if (!save_to.empty()) {
    save_case(subject, past ? &*past : nullptr, save_to);
  }
  if (!evidence.lists_every_attempt) {
    add_recorded_passes(run, evidence);
  }

  auto report = judge(run, evidence, subject.config.triage);
  evidence.leftovers = find_leftovers(subject, report, past ? &*past : nullptr, workers);
  if (!evidence.leftovers.empty()) {
    report = judge(run, evidence, subject.config.triage);
  }
  report.notes = subject.notes;
  const auto has = [&](Verdict verdict) {
    return !evidence.lists_every_attempt &&
           std::ranges::count(report.jobs, verdict, &JobVerdict::verdict) != 0;
  };
  if (evidence.history.empty() && has(Verdict::Unknown)) {
    report.notes.emplace_back(
        "No earlier runs are recorded. To tell new failures from old and flaky ones, record the "
        "base branch's runs with 'wick record'.");
  }
  if (!evidence.diff && (has(Verdict::Unknown) || has(Verdict::Infrastructure))) {
    report.notes.emplace_back(
        "The changed files are not known, so no verdict was checked against them. Pass --repo, or "
        "give changed_files in run.json.");
  }
  return report;
}

Report triage(const TriageRequest& request, Workers& workers) {
  Case subject{.source = open_run(request.run)};
  auto& run = subject.source.run;
  run.time = run.time.value_or(now());
  std::optional<History> history;
  if (!run.evidence.empty()) {
    naming_errors(request.run,
                  [&] { restore_case(subject, request.config, history.emplace(""), workers); });
  } else {
    if (!request.repository.empty()) {
      read_change(Repository(request.repository), run, subject.evidence);
    } else if (run.changed_files) {
      subject.evidence.diff = diff_of_names(*run.changed_files);
    }
    subject.config = request.config.empty()
                         ? base_config(request.repository, run, subject.evidence, subject.notes)
                         : read_config(request.config);
    if (History::exists(request.history)) {
      history.emplace(request.history);
    }
  }
  return judge_case(subject, history ? &*history : nullptr, workers, request.save_to);
}

}  // namespace wick::ci
