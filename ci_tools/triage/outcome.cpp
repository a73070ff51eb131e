#include "ci_tools/triage/outcome.h"

#include <array>

#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr int kManyShards = 8;

/// Whether a job that reports a failure of kind `other` had come far enough to report `kind`.
bool implies_reaching(Kind other, Kind kind) {
  if (other == kind) {
    return kind != Kind::Infrastructure && kind != Kind::Timeout;
  }
  return other == Kind::Test && is_one_of(kind, {Kind::Compile, Kind::Link, Kind::Dependency});
}

bool gets_past(const Job& job, Kind kind) {
  const auto& failures = job.findings.failures;
  return job.status == Status::Failed && job.unreadable.empty() &&
         job.findings.incomplete.empty() && !failures.empty() &&
         std::ranges::all_of(failures, [&](const Failure& other) {
           return !other.is_guess() && implies_reaching(other.kind, kind);
         });
}

/// What the attempts at one job come to.
struct Tally {
  int count = 0;
  int failed_attempts = 0;
  bool passed = false;
  bool got_past = false;
  bool fails_otherwise = false;
  bool test_passed = false;  ///< some attempt ran the tests, and this one was not among the failed
  const Job* showing = nullptr;
  const Job* clearing = nullptr;

  /// Takes in an attempt that shows `failure` that many `times`.
  void add(const Job& job, const Failure& failure, int times) {
    if (job.status == Status::Passed) {
      passed = got_past = true;
      clearing = &job;
    } else if (times > 0) {
      count = std::max(count, times);
      showing = &job;
      ++failed_attempts;
    } else if (gets_past(job, failure.kind)) {
      const bool same =
          !failure.test.empty() &&
          std::ranges::count(job.findings.failures, failure.test, &Failure::test) != 0;
      fails_otherwise = fails_otherwise || same;
      got_past = true;
      test_passed = test_passed || !same;
      clearing = &job;
    }
  }
};

void note_attempt(Outcome& outcome, const Job& job, int times) {
  outcome.job = &job;
  outcome.seconds += times > 0 ? job.seconds : 0;
  if (job.status == Status::Failed && !job.unreadable.empty()) {
    outcome.unread = &job;
  }
}

/// "(8, 17)" and "(11, 17)" with none of the other fifteen are versions, not shards, so only the
/// job of the same name counts. Returns how many shards there really are.
int tell_versions_apart(std::map<std::string_view, Tally>& jobs, int shards, const Family& family) {
  if (shards < kManyShards || 2 * std::ssize(jobs) >= shards) {
    return shards;
  }
  std::erase_if(jobs, [&](const auto& entry) { return entry.first != family.job; });
  return 1;
}

}  // namespace

const std::vector<Outcomes::Attempt>& Outcomes::attempts(const Run& run, const Family& family) {
  const auto [place, is_new] = index_.try_emplace(&run);
  auto& families = place->second;
  for (const auto& job : is_new ? std::span(run.jobs) : std::span<const Job>()) {
    const auto shard = shard_of(job.name);
    auto& attempt = families[shard.family].emplace_back(
        Attempt{.job = &job, .shards = shard.count, .counts = {}});
    for (const auto& failure : job.findings.failures) {
      attempt.counts[failure.fingerprint] += failure.count;
    }
  }
  return families[family.name];
}

Outcome Outcomes::of(const Run& run, const Family& family, const Failure& failure) {
  return of(std::array{&run}, family, failure);
}

Outcome Outcomes::of(std::span<const Run* const> runs, const Family& family,
                     const Failure& failure) {
  Outcome outcome;
  std::map<std::string_view, Tally> jobs;
  int shards = 1;
  for (const auto* run : runs) {
    for (const auto& [job, shard_count, counts] : attempts(*run, family)) {
      auto& tally = jobs[job->name];
      shards = std::max(shards, shard_count);
      const auto found = counts.find(failure.fingerprint);
      const int times = found == counts.end() ? 0 : found->second;
      note_attempt(outcome, *job, times);
      tally.add(*job, failure, times);
    }
  }
  shards = tell_versions_apart(jobs, shards, family);
  outcome.clear = outcome.passed = std::ssize(jobs) >= shards;
  const Job* showing = nullptr;
  const Job* telling = nullptr;
  for (const auto& [name, tally] : jobs) {
    outcome.count += tally.passed || tally.test_passed ? 0 : tally.count;
    outcome.failed_attempts += tally.failed_attempts;
    outcome.fails_otherwise = outcome.fails_otherwise || tally.fails_otherwise;
    outcome.flaked = outcome.flaked || (tally.count > 0 && tally.passed);
    outcome.clear = outcome.clear && tally.got_past;
    outcome.passed = outcome.passed && tally.passed;
    showing = tally.showing != nullptr ? tally.showing : showing;
    telling = tally.clearing != nullptr ? tally.clearing : telling;
  }
  outcome.clear = outcome.clear && outcome.count == 0;
  if (showing != nullptr || outcome.clear) {
    outcome.job = showing != nullptr ? showing : telling;
  }
  return outcome;
}

}  // namespace wick::ci
