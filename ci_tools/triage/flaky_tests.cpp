#include "ci_tools/triage/flaky_tests.h"

#include <map>

#include "ci_tools/text/strings.h"
#include "ci_tools/triage/flake_rule.h"

namespace wick::ci {
namespace {

/// One way in which a test fails in a family of jobs.
struct Suspect {
  const Job* job;
  const Failure* failure;
};

/// By test, family and fingerprint.
using Suspects = std::map<std::string, std::map<std::string, std::map<std::string, Suspect>>>;

Suspects suspects_in(const std::vector<Run>& runs) {
  Suspects suspects;
  for (const auto& run : runs) {
    for (const auto& job : run.jobs) {
      for (const auto& failure : job.findings.failures) {
        if (!failure.test.empty()) {
          suspects[failure.test][shard_of(job.name).family].try_emplace(
              failure.fingerprint, Suspect{.job = &job, .failure = &failure});
        }
      }
    }
  }
  return suspects;
}

FlakyTest tally(FlakeRule& rule, const Suspects::mapped_type& families) {
  FlakyTest test;
  int most = 0;
  for (const auto& [family, ways] : families) {
    int failures = 0;
    int trials = 0;
    for (const auto& [fingerprint, suspect] : ways) {
      const auto& record = rule.record(family_of(suspect.job->name), *suspect.failure);
      if (record.sightings.empty()) {
        continue;
      }
      failures += record.failures;
      trials = std::max(trials, record.trials);  // each way of failing had the same tries
      test.seconds += record.seconds;
      test.times.insert(test.times.end(), record.times.begin(), record.times.end());
      for (const auto& sighting : record.sightings) {
        test.jobs.insert(sighting.job);
      }
      if (record.failures > most) {
        most = record.failures;
        test.message = suspect.failure->text;
        test.signature = suspect.failure->signature;
      }
    }
    test.failures += failures;
    test.trials += std::max(trials, failures);
  }
  std::ranges::sort(test.times);
  return test;
}

}  // namespace

FlakyTests find_flaky_tests(History& history, const std::string& repo, int days,
                            const Config& config, Workers& workers) {
  FlakyTests found{
      .days = days, .until = history.newest_time(repo).value_or(now()), .runs = 0, .tests = {}};
  auto runs = history.runs_where("run_time >= $1 AND (repo = $2 OR $2 = '') ORDER BY run_time, id",
                                 {sql_time(found.until - std::chrono::days(days)), repo});
  std::vector<RecordedRun*> recent;
  std::ranges::transform(runs, std::back_inserter(recent), [](RecordedRun& run) { return &run; });
  auto settings = config.triage;
  settings.flake_days = days;
  found.runs = recent.size();
  history.load_jobs(recent, nullptr, *config.patterns, workers);

  std::map<std::string, Evidence> by_repo;
  for (auto* recorded : recent) {
    auto& evidence = by_repo[recorded->run.repo];
    evidence.history.push_back(std::move(recorded->run));
  }
  Run onlooker;  // of no branch or author, so every run is a witness
  onlooker.time = found.until;
  for (const auto& [name, evidence] : by_repo) {
    Context context(onlooker, evidence, settings);
    FlakeRule rule(context);
    for (const auto& [test, families] : suspects_in(evidence.history)) {
      if (auto flaky = tally(rule, families); flaky.failures > 0) {
        flaky.repo = name;
        flaky.test = test;
        found.tests.push_back(std::move(flaky));
      }
    }
  }
  std::ranges::stable_sort(found.tests, std::greater{}, &FlakyTest::rate);
  return found;
}

}  // namespace wick::ci
