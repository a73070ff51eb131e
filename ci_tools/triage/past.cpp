#include "ci_tools/triage/past.h"

#include <algorithm>
#include <map>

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

}  // namespace

Past::Past(History& history, const Run& run, const TriageSettings& settings, Evidence& evidence)
    : history_(&history), evidence_(&evidence) {
  const auto time = run.time.value_or(Time{});
  const auto reach = std::chrono::hours(settings.outage_hours);
  const auto since =
      time - std::max<std::chrono::hours>(std::chrono::days(settings.flake_days), reach);
  runs_ = history_->runs(run.repo, since, time + reach);
  if (evidence.marks.empty()) {  // a saved run brings its own
    evidence.marks = read_marks(history.database(), run.repo);
  }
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

std::optional<std::pair<std::size_t, std::string>> Past::passing_log(const std::string& job) {
  const std::scoped_lock lock(history_lock_);
  for (const auto index : up_to_base_) {
    if (auto zstd = history_->passing_log(runs_[index].id, job)) {
      return std::pair(index, std::move(*zstd));
    }
  }
  return std::nullopt;
}

std::optional<Baseline> Past::baseline(const Job& job, const PatternSet& patterns) {
  const auto log = passing_log(job.name);
  if (!log) {
    return std::nullopt;
  }
  Baseline baseline;
  Reader reader(log->second);
  learn_baseline([&] { return reader.read(); }, patterns, baseline);
  return baseline;
}

void Past::load_jobs(const Run& run, const PatternSet& patterns, Workers& workers) {
  std::vector<RecordedRun*> wanted;
  wanted.reserve(wanted_.size());
  for (const auto index : wanted_) {
    wanted.push_back(&runs_[index]);
  }
  const auto families = families_of_interest(run);
  history_->load_jobs(wanted, &families, patterns, workers);
  for (const auto index : wanted_) {
    evidence_->history[index].jobs = std::move(runs_[index].run.jobs);
  }
}

std::optional<std::string> Past::file(std::size_t index, const Job& job,
                                      const std::string& path) const {
  const std::scoped_lock lock(history_lock_);
  return history_->file(runs_[index].id, job, path);
}

}  // namespace wick::ci
