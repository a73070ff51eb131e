#include "ci_tools/triage/flake_rule.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"
#include "ci_tools/triage/blame.h"
#include "ci_tools/triage/mark_rule.h"

namespace wick::ci {
namespace {

bool matches(const KnownFlake& flake, const Inquiry& inquiry) {
  const auto& failure = *inquiry.failure;
  const auto& test = failure.test;
  const bool test_matches =
      flake.test.empty() ||
      (contains(flake.test, "*")
           ? !test.empty() &&
                 (glob_match(flake.test, test) || glob_match(flake.test, short_test_name(test)))
           : same_test(flake.test, test) || same_test(flake.test, test.substr(0, test.find('['))));
  return test_matches &&
         (contains(failure.message, flake.message) || contains(failure.text, flake.message)) &&
         (flake.job.empty() || flake.job == inquiry.job->name ||
          glob_match(flake.job, inquiry.job->name));
}

/// The attempts at a job that failed for some reason other than the machine.
std::ptrdiff_t failed_tries(const Run& run, const Job& job) {
  return std::ranges::count_if(run.jobs, [&](const Job& other) {
    const auto& failures = other.findings.failures;
    return other.name == job.name && !failures.empty() &&
           failures[0].kind != Kind::Infrastructure && other.status == Status::Failed;
  });
}

bool was_edited_in(const Run& run, const Failure& failure) {
  return run.changed_files && edited_test(failure, diff_of_names(*run.changed_files));
}

}  // namespace

double binomial_tail(int failures, int trials, double rate) {
  if (rate >= 1 || failures <= 0) {
    return 1;
  }
  double below = 0;
  double log_term = trials * std::log1p(-rate);
  for (int k = 0; k < failures && k <= trials; ++k) {
    below += std::exp(log_term);
    log_term += std::log(static_cast<double>(trials - k) / (k + 1) * rate / (1 - rate));
  }
  return std::max(0.0, 1 - below);
}

void FlakeRule::Record::add(const Outcome& outcome, const Run& run) {
  failures += outcome.failed_attempts;
  trials += outcome.trials();
  seconds += outcome.seconds;
  times.insert(times.end(), static_cast<std::size_t>(outcome.failed_attempts),
               run.time.value_or(Time{}));
}

bool FlakeRule::is_recent(const Run& run) const {
  const auto now = context_->time();
  return run.time <= now && run.time >= now - std::chrono::days(context_->settings().flake_days);
}

// A red stretch is a breakage. It is neither a sighting nor counted in the rate.
void FlakeRule::count_commits(const Family& family, const Failure& failure, Record& record) {
  const auto is_clear_along = [&](const std::vector<const Lineage::Commit*>& commits) {
    for (const auto* commit : commits) {
      if (const auto outcome = context_->outcome(*commit, family, failure);
          outcome.has_result() || outcome.is_lost()) {
        return outcome.clear && !outcome.fails_otherwise;
      }
    }
    return false;
  };
  const auto distance = context_->settings().base_distance;
  for (const auto& commit : context_->lineage().commits()) {
    if (commit.runs.empty() || !is_recent(*commit.runs[0])) {
      continue;
    }
    const auto outcome = context_->outcome(commit, family, failure);
    const bool is_alone = outcome.count > 0 && outcome.failed_attempts == 1 &&
                          is_clear_along(Lineage::ancestors(commit, distance)) &&
                          is_clear_along(Lineage::descendants(commit, distance));
    if (outcome.flaked || is_alone) {
      const auto* how = outcome.flaked ? "then passed on a re-run" : "but not just before or after";
      record.sightings.push_back(
          witness(outcome.job,
                  fmt::format("failed alike at {} on {}, {}", short_commit(commit.hash),
                              format_date(commit.runs[0]->time.value_or(Time{})), how),
                  commit.hash));
    }
    if (outcome.flaked || is_alone || outcome.clear) {
      record.add(outcome, *commit.runs[0]);
    }
  }
}

void FlakeRule::count_pulls(const Family& family, const Failure& failure, Record& record) {
  std::set<std::string> authors;
  for (const auto* run : context_->other_pulls()) {
    const auto outcome = is_recent(*run) ? context_->outcome(*run, family, failure) : Outcome{};
    if (!(outcome.flaked || outcome.clear) || (outcome.flaked && was_edited_in(*run, failure))) {
      continue;
    }
    record.add(outcome, *run);
    if (outcome.flaked && authors.insert(lowercase(run->author())).second) {
      record.sightings.push_back(
          witness(outcome.job,
                  fmt::format("failed alike in pull request {} on {}, then passed on a re-run",
                              run->change(), format_date(run->time.value_or(Time{}))),
                  run->commit, run->change()));
    }
  }
}

const FlakeRule::Record& FlakeRule::record(const Family& family, const Failure& failure) {
  const auto [place, is_new] = records_.try_emplace({family.job, failure.fingerprint});
  if (is_new && failure.specific && !failure.tentative && !failure.test.empty()) {
    count_commits(family, failure, place->second);
    count_pulls(family, failure, place->second);
  }
  return place->second;
}

// One failure is never too many, however rare the flake: it is looked at because it happened.
std::string FlakeRule::implausibility(const Inquiry& inquiry) {
  const auto& settings = context_->settings();
  const auto& failure = *inquiry.failure;
  const auto check = [&](int failures, int trials, const Record& past) -> std::string {
    const double rate = static_cast<double>(past.failures) / std::max(past.trials, 1);
    if (failures < 2 || binomial_tail(failures, trials, rate) >= settings.flake_min_probability) {
      return {};
    }
    return fmt::format("It flakes in {} of {} tries elsewhere, which cannot explain {} of {} here.",
                       past.failures, past.trials, failures, trials);
  };
  const auto own = inquiry.in(context_->run());
  const auto& past = record(inquiry.family, failure);
  if (std::ssize(past.sightings) < settings.flake_sightings) {
    const auto failures =
        std::max<std::ptrdiff_t>(own.failed_attempts, failed_tries(context_->run(), *inquiry.job));
    return failures <= settings.flake_max_failures
               ? ""
               : fmt::format("The job failed {} times, too often for a flake of no known rate.",
                             failures);
  }
  if (auto doubt = check(own.failed_attempts, own.trials(), past); !doubt.empty()) {
    return doubt;
  }
  const auto [place, is_new] = run_wide_.try_emplace(failure.fingerprint);
  if (is_new) {  // over all the jobs that are known to run this test
    std::set<std::string> families;
    Record here;
    Record pooled;
    for (const auto& job : context_->run().jobs) {
      const auto family = family_of(job.name);
      if (!families.insert(family.name).second) {
        continue;
      }
      const auto outcome = context_->outcome(context_->run(), family, failure);
      if (const auto& its = record(family, failure); outcome.failed_attempts + its.failures > 0) {
        here.failures += outcome.failed_attempts;
        here.trials += outcome.trials();
        pooled.failures += its.failures;
        pooled.trials += its.trials;
      }
    }
    place->second = check(here.failures, here.trials, pooled);
  }
  return place->second;
}

bool FlakeRule::lapses(Inquiry& inquiry) {
  const auto& edited = context_->test_edit_for(*inquiry.failure);
  const auto doubt =
      edited ? fmt::format("It looks flaky, but the change edits the test, in {}.", *edited)
             : implausibility(inquiry);
  if (!doubt.empty() && std::ranges::count(inquiry.doubts, doubt) == 0) {
    inquiry.doubts.push_back(doubt);
  }
  return !doubt.empty();
}

std::optional<Judgement> FlakeRule::by_own_attempts(Inquiry& inquiry) {
  const auto& run = context_->run();
  const auto* passed = run.passing_attempt(inquiry.job->name);
  if (passed == nullptr) {
    return std::nullopt;
  }
  const auto& failure = *inquiry.failure;
  if (failure.is_guess() || (failure.kind == Kind::Crash && !failure.specific)) {
    inquiry.doubts.push_back(fmt::format(
        "Attempt {} passed, but the log says too little to tell that the change is not at fault.",
        passed->attempt));
    return std::nullopt;
  }
  // However often the network fails, it says nothing against the change.
  if (failure.kind != Kind::Infrastructure && lapses(inquiry)) {
    return std::nullopt;
  }
  return Judgement{
      .verdict = Verdict::Flaky,
      .reason = "The job passed on another attempt of this commit.",
      .next_step = "Nothing to do here.",
      .evidence = {witness(passed, fmt::format("passed on attempt {}", passed->attempt), run.commit,
                           run.change())},
      .blame = {}};
}

std::optional<Judgement> FlakeRule::by_record(Inquiry& inquiry) {
  const auto& settings = context_->settings();
  if (inquiry.failure->tentative) {
    return std::nullopt;
  }
  Judgement judgement;
  judgement.verdict = Verdict::Flaky;
  judgement.next_step = kRerun;
  const auto known = std::ranges::find_if(
      settings.known_flakes, [&](const KnownFlake& flake) { return matches(flake, inquiry); });
  const auto& past = record(inquiry.family, *inquiry.failure);
  if (known != settings.known_flakes.end()) {
    judgement.reason =
        known->reason.empty() ? "It is a known flake." : "It is a known flake: " + known->reason;
    judgement.evidence.emplace_back().description = "listed as a known flake at " + known->place;
  } else if (const auto* mark = mark_for(inquiry, MarkKind::Flaky)) {
    judgement.reason = cite(*mark);
    judgement.evidence.push_back(witness_of(*mark));
  } else if (std::ssize(past.sightings) < settings.flake_sightings) {
    if (!past.sightings.empty()) {
      inquiry.doubts.push_back(fmt::format("It may be a flake, but has been seen as one only {}.",
                                           counted(past.sightings.size(), "time")));
    }
    return std::nullopt;
  } else if (!context_->evidence().diff) {
    inquiry.doubts.emplace_back(
        "It flakes elsewhere, but without the changed files it is not known that the change "
        "leaves the test alone.");
    return std::nullopt;
  } else {
    judgement.reason =
        fmt::format("It failed in the same way in {} of {} tries on unrelated code in {} days.",
                    past.failures, past.trials, settings.flake_days);
    judgement.evidence = past.sightings;
  }
  return lapses(inquiry) ? std::nullopt : std::optional(std::move(judgement));
}

}  // namespace wick::ci
