#include "ci_tools/triage/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "ci_tools/history/history.h"
#include "ci_tools/triage/blame.h"
#include "ci_tools/triage/change.h"
#include "ci_tools/triage/judge.h"
#include "ci_tools/triage/lineage.h"

namespace wick::ci {
namespace {

/// The families whose past bears on the run's verdicts.
std::set<std::string> families_of_interest(const Run& run) {
  std::set<std::string> all;
  std::set<std::string> failed;
  std::map<std::string_view, std::set<std::string>> by_test_failure;
  for (const auto& job : run.jobs) {
    const auto family = shard_of(job.name).family;
    all.insert(family);
    if (job.needs_verdict()) {
      failed.insert(family);
    }
    for (const auto& failure : job.findings.failures) {
      if (!failure.test.empty()) {
        by_test_failure[failure.fingerprint].insert(family);
      }
    }
  }
  // To tell whether a flake hit too many jobs, those that passed count too.
  const bool is_spread = std::ranges::any_of(
      by_test_failure, [](const auto& entry) { return entry.second.size() > 1; });
  return is_spread ? all : failed;
}

/// The part of the history that bears on one run.
class Past {
 public:
  Past(const std::string& location, const Run& run, const TriageSettings& settings,
       Evidence& evidence)
      : history_(location), evidence_(&evidence) {
    const auto time = run.time.value_or(Time{});
    const auto reach = std::chrono::hours(settings.outage_hours);
    const auto since =
        time - std::max<std::chrono::hours>(std::chrono::days(settings.flake_days), reach);
    runs_ = history_.runs(run.repo, since, time + reach);
    for (const auto& recorded : runs_) {
      evidence.history.push_back(recorded.run);
    }
    const auto index_of = [&](const Run* other) {
      return static_cast<std::size_t>(other - evidence.history.data());
    };
    const Lineage lineage(run, evidence);
    if (const auto* base = lineage.find(run.base())) {
      auto line = Lineage::ancestors(*base, settings.base_distance);
      line.insert(line.begin(), base);
      for (const auto* commit : line) {
        for (const auto* other : commit->runs) {
          wanted_.insert(index_of(other));
          if (!commit->contains_change) {
            up_to_base_.push_back(index_of(other));
          }
        }
      }
      for (const auto* commit : Lineage::descendants(*base, settings.base_distance)) {
        std::ranges::transform(commit->runs, std::inserter(wanted_, wanted_.end()), index_of);
      }
    }
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (runs_[i].run.time >= since && runs_[i].run.time <= time + reach) {
        wanted_.insert(i);
      }
    }
  }

  /// What the job printed when it last passed, at the base or before it. Thread-safe.
  std::optional<Baseline> baseline(const Job& job, const PatternSet& patterns) {
    std::optional<std::string> zstd;
    for (auto at = up_to_base_.begin(); !zstd && at != up_to_base_.end(); ++at) {
      const std::scoped_lock lock(history_lock_);
      zstd = history_.passing_log(runs_[*at].id, job.name);
    }
    if (!zstd) {
      return std::nullopt;
    }
    Baseline baseline;
    Reader reader(*zstd);
    learn_baseline([&] { return reader.read(); }, patterns, baseline);
    return baseline;
  }

  void load_jobs(const Run& run, const PatternSet& patterns, Workers& workers) {
    std::vector<RecordedRun*> wanted;
    wanted.reserve(wanted_.size());
    for (const auto index : wanted_) {
      wanted.push_back(&runs_[index]);
    }
    history_.load_jobs(wanted, families_of_interest(run), patterns, workers);
    for (const auto index : wanted_) {
      evidence_->history[index].jobs = std::move(runs_[index].run.jobs);
    }
  }

 private:
  History history_;
  std::mutex history_lock_;
  Evidence* evidence_;
  std::vector<RecordedRun> runs_;
  std::set<std::size_t> wanted_;
  std::vector<std::size_t> up_to_base_;
};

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

Report triage(const TriageRequest& request, Workers& workers) {
  auto source = open_run(request.run);
  auto& run = source.run;
  run.time = run.time.value_or(now());
  Evidence evidence;
  if (!request.repository.empty()) {
    read_change(Repository(request.repository), run, evidence);
  } else if (run.changed_files) {
    evidence.diff = diff_of_names(*run.changed_files);
  }
  std::vector<std::string> notes;
  const auto config = request.config.empty() ? base_config(request.repository, run, evidence, notes)
                                             : read_config(request.config);
  const auto& patterns = *config.patterns;

  std::optional<Past> past;
  if (History::exists(request.history)) {
    past.emplace(request.history, run, config.triage, evidence);
  }
  const auto baseline = [&](const Job& job) {
    return past ? past->baseline(job, patterns) : std::nullopt;
  };
  classify_jobs(source, patterns, baseline, workers);
  if (past) {
    past->load_jobs(run, patterns, workers);
    add_recorded_passes(run, evidence);
  }

  auto report = judge(run, evidence, config.triage);
  const auto has = [&](Verdict verdict) {
    return std::ranges::count(report.jobs, verdict, &JobVerdict::verdict) != 0;
  };
  if (evidence.history.empty() && has(Verdict::Unknown)) {
    notes.emplace_back(
        "No earlier runs are recorded. To tell new failures from old and flaky ones, record the "
        "base branch's runs with 'wick record'.");
  }
  if (!evidence.diff && (has(Verdict::Unknown) || has(Verdict::Infrastructure))) {
    notes.emplace_back(
        "The changed files are not known, so no verdict was checked against them. Pass --repo, or "
        "give changed_files in run.json.");
  }
  report.notes = std::move(notes);
  return report;
}

}  // namespace wick::ci
