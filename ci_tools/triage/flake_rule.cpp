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

/// A test that fails more often than this is broken, whatever it is listed as.
constexpr double kWorstRate = 0.5;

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

/// A failed attempt in which the test passed. It lacks this failure and has no other that `job`
/// lacks, so the runner did not stop early.
const Job* attempt_without(const Run& run, const Job& job, const Failure& failure) {
  const auto is_shared = [&](const Failure& other) {
    return other.kind == Kind::Test && !other.tentative && !other.test.empty() &&
           other.test != failure.test &&
           std::ranges::count(job.findings.failures, other.fingerprint, &Failure::fingerprint) != 0;
  };
  const auto found = std::ranges::find_if(run.jobs, [&](const Job& other) {
    return other.name == job.name && other.status == Status::Failed && other.unreadable.empty() &&
           other.findings.incomplete.empty() && !other.findings.failures.empty() &&
           std::ranges::all_of(other.findings.failures, is_shared);
  });
  const bool is_test = failure.kind == Kind::Test && !failure.tentative && !failure.test.empty();
  return is_test && found != run.jobs.end() ? &*found : nullptr;
}

/// A file's name without its folder, ending, case, and the marks of a test.
std::string subject_of(std::string_view path) {
  auto name = replace_all(replace_all(lowercase(stem(path)), "_", ""), "-", "");
  for (const std::string_view mark : {"unittest", "tests", "test", "spec"}) {
    if (name.ends_with(mark)) {
      return name.substr(0, name.size() - mark.size());
    }
  }
  return name.starts_with("test") ? name.substr(4) : name;
}

/// A changed file that the failure points to, or that the test's file is named after.
std::optional<std::string> edited_subject(Context& context, const Failure& failure,
                                          const Diff& diff) {
  if (const auto& blame = context.blame_for(failure)) {
    return blame->file;
  }
  const auto subject = is_test_file(failure.file) ? subject_of(failure.file) : "";
  const auto found = std::ranges::find_if(diff, [&](const ChangedFile& file) {
    return !subject.empty() && subject_of(file.path) == subject && !file.path.ends_with(".md") &&
           !file.path.ends_with(".rst");
  });
  return found == diff.end() ? std::nullopt : std::optional(found->path);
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

const FlakeRule::Spread& FlakeRule::spread(const Failure& failure) {
  const auto [place, is_new] = spreads_.try_emplace(failure.fingerprint);
  auto& [here, elsewhere] = place->second;
  std::set<std::string> families;
  for (const auto& job : is_new ? std::span(context_->run().jobs) : std::span<const Job>()) {
    const auto family = family_of(job.name);
    if (!families.insert(family.name).second) {
      continue;
    }
    const auto outcome = context_->outcome(context_->run(), family, failure);
    if (const auto& its = record(family, failure); outcome.failed_attempts + its.failures > 0) {
      here.failures += outcome.failed_attempts;
      here.trials += outcome.trials();
      elsewhere.failures += its.failures;
      elsewhere.trials += its.trials;
      std::ranges::copy(its.sightings, std::back_inserter(elsewhere.sightings));
    }
  }
  return place->second;
}

bool FlakeRule::has_rate(const Record& past) const {
  return std::ssize(past.sightings) >= context_->settings().flake_sightings;
}

// One failure is never too many, however rare the flake: it is looked at because it happened.
std::string FlakeRule::implausibility(const Inquiry& inquiry) {
  const auto& settings = context_->settings();
  const auto check = [&](int failures, int trials, const Record& past) -> std::string {
    const double rate =
        has_rate(past) ? static_cast<double>(past.failures) / std::max(past.trials, 1) : kWorstRate;
    if (failures < 2 || binomial_tail(failures, trials, rate) >= settings.flake_min_probability) {
      return {};
    }
    return has_rate(past)
               ? fmt::format(
                     "It flakes in {} of {} tries elsewhere, which cannot explain {} of {} here.",
                     past.failures, past.trials, failures, trials)
               : fmt::format("It failed in {} of {} tries, too often for a flake of no known rate.",
                             failures, trials);
  };
  const auto own = inquiry.in(context_->run());
  if (const auto& past = record(inquiry.family, *inquiry.failure); has_rate(past)) {
    if (auto doubt = check(own.failed_attempts, own.trials(), past); !doubt.empty()) {
      return doubt;
    }
  } else if (const auto failures = std::max<std::ptrdiff_t>(
                 own.failed_attempts, failed_tries(context_->run(), *inquiry.job));
             failures > settings.flake_max_failures) {
    return fmt::format("The job failed {} times, too often for a flake of no known rate.",
                       failures);
  }
  const auto& [here, elsewhere] = spread(*inquiry.failure);
  return check(here.failures, here.trials, elsewhere);
}

void FlakeRule::allow_for_flake(Inquiry& inquiry, const char* next_step) {
  const auto& past = record(inquiry.family, *inquiry.failure);
  if (inquiry.if_flake.empty() && !past.sightings.empty() && implausibility(inquiry).empty() &&
      (has_rate(past) || spread(*inquiry.failure).here.failures == 1)) {
    inquiry.if_flake = next_step;
  }
}

bool FlakeRule::lapses(Inquiry& inquiry) {
  const auto& edited = context_->test_edit_for(*inquiry.failure);
  const auto doubt =
      edited ? fmt::format("It looks flaky, but the change edits the test, in {}.", *edited)
             : implausibility(inquiry);
  if (edited) {
    allow_for_flake(inquiry, "Mend the flake, or check that the edit does not make it worse.");
  }
  if (!doubt.empty() && std::ranges::count(inquiry.doubts, doubt) == 0) {
    inquiry.doubts.push_back(doubt);
  }
  return !doubt.empty();
}

std::optional<Judgement> FlakeRule::by_own_attempts(Inquiry& inquiry) {
  const auto& run = context_->run();
  const auto& failure = *inquiry.failure;
  const auto* whole = run.passing_attempt(inquiry.job->name);
  const auto* passed = whole != nullptr ? whole : attempt_without(run, *inquiry.job, failure);
  if (passed == nullptr) {
    return std::nullopt;
  }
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
      .reason = fmt::format("The {} passed on another attempt of this commit.",
                            whole != nullptr ? "job" : "test"),
      .next_step = "Nothing to do here.",
      .evidence = {witness(passed,
                           fmt::format("passed{} on attempt {}",
                                       whole != nullptr ? "" : " this test", passed->attempt),
                           run.commit, run.change())},
      .blame = {}};
}

bool FlakeRule::base_may_have_flaked(Inquiry& inquiry) {
  const auto& failure = *inquiry.failure;
  const auto* base = context_->base();
  const auto& diff = context_->evidence().diff;
  if (base == nullptr || !diff || !has_rate(record(inquiry.family, failure))) {
    return false;
  }
  const auto outcome = inquiry.at(*base);
  if (outcome.count == 0 || outcome.failed_attempts > 1 ||
      (base->parent != nullptr && inquiry.at(*base->parent).count > 0) ||
      !(context_->test_edit_for(failure) || edited_subject(*context_, failure, *diff))) {
    return false;
  }
  inquiry.doubts.emplace_back("The base failed alike, but only once, which may have been a flake.");
  return true;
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
  const auto& diff = context_->evidence().diff;
  if (known != settings.known_flakes.end()) {
    judgement.reason =
        known->reason.empty() ? "It is a known flake." : "It is a known flake: " + known->reason;
    judgement.evidence.emplace_back().description = "listed as a known flake at " + known->place;
  } else if (const auto* mark = mark_for(inquiry, MarkKind::Flaky)) {
    judgement.reason = cite(*mark);
    judgement.evidence.push_back(witness_of(*mark));
  } else if (!has_rate(past)) {
    allow_for_flake(inquiry, kRerun);
    if (!past.sightings.empty()) {
      inquiry.doubts.push_back(fmt::format("It may be a flake, but has been seen as one only {}.",
                                           counted(past.sightings.size(), "time")));
    }
    return std::nullopt;
  } else if (!diff) {
    inquiry.doubts.emplace_back(
        "It flakes elsewhere, but without the changed files it is not known that the change "
        "leaves the test alone.");
    return std::nullopt;
  } else if (const auto edited = edited_subject(*context_, *inquiry.failure, *diff)) {
    // A regression there would look just like the flake.
    if (!lapses(inquiry)) {
      inquiry.doubts.push_back(fmt::format(
          "It flakes elsewhere, but the change edits {}, which the test covers.", *edited));
      allow_for_flake(inquiry, kRerun);
    }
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
