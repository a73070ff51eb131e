#include "ci_tools/triage/judge.h"

#include <map>

#include "ci_tools/text/digest.h"
#include "ci_tools/text/strings.h"
#include "ci_tools/triage/base_rule.h"
#include "ci_tools/triage/flake_rule.h"
#include "ci_tools/triage/grid.h"
#include "ci_tools/triage/group.h"
#include "ci_tools/triage/infrastructure_rule.h"
#include "ci_tools/triage/mark_rule.h"

namespace wick::ci {
namespace {

/// A failure that is known from the job's status, and has no line in its log.
Failure failure_of_status(Kind kind, const std::string& message) {
  Failure failure;
  failure.kind = kind;
  failure.text = failure.message = message;
  failure.pattern = "status";
  failure.signature = failure.fingerprint = digest({"status", message});
  return failure;
}

struct ObstacleWords {
  const char* what;
  const char* reason;
  const char* next_step;
};

constexpr std::array<ObstacleWords, 5> kObstacles{{
    {"it awaits approval", "It will not run until someone approves it.",
     "Have a maintainer approve it, then triage again."},
    {"the workflow failed to start", "No job of it reports a failure.",
     "Open its page, which names the fault; it is often in the CI's configuration."},
    {"not scanned", "It ran on a CI system that Wick has not been told how to read.",
     "Follow its link. For Jenkins, CircleCI or Buildkite, add a [[ci]] to wick.toml."},
    {"the jobs could not be listed", "Some of them may have failed.", "Triage again."},
    {"the job's status is new to Wick", "It may or may not be a failure.", "Open the job's page."},
}};

class JobJudge {
 public:
  JobJudge(Context& context, FlakeRule& flakes, const Job& job)
      : context_(&context), flakes_(&flakes), job_(&job) {}

  std::vector<JudgedFailure> judge() {
    const auto status = job_->status;
    if (job_->obstacle != Obstacle::None) {
      const auto& words = kObstacles.at(static_cast<std::size_t>(job_->obstacle) - 1);
      add_unknown(
          words.what,
          job_->unreadable.empty() ? words.reason : words.reason + (" " + job_->unreadable + "."),
          words.next_step);
      return std::move(judged_);
    }
    if (status == Status::NotStarted) {
      add(failure_of_status(Kind::Infrastructure, "the job never started"));
      return std::move(judged_);
    }
    // A log that was stopped from outside ends at a random line, which is no use as a guess.
    const bool ended_itself = status == Status::Failed;
    for (const auto& failure : job_->findings.failures) {
      if (!failure.loose_end && (ended_itself || !failure.tentative)) {
        add(failure);
      }
    }
    // An excuse has to cover how the job ended, so the rest matters only while nothing blocks.
    for (const auto& failure : job_->findings.failures) {
      if (failure.loose_end && ended_itself && !blocks() && !always_follows(failure)) {
        add(failure);
      }
    }
    const auto& leftovers = context_->evidence().leftovers;
    if (const auto left = leftovers.find({job_->name, job_->attempt}); left != leftovers.end()) {
      add(left->second);
    }
    if (status == Status::TimedOut && !blocks() && !job_->log.empty() && job_->unreadable.empty()) {
      add(failure_of_status(Kind::Timeout, "the job timed out"));
    }
    if (!blocks()) {
      add_gap();
    }
    return std::move(judged_);
  }

 private:
  [[nodiscard]] bool blocks() const {
    return std::ranges::any_of(
        judged_, [](const JudgedFailure& item) { return !is_excuse(item.judgement.verdict); });
  }

  [[nodiscard]] Inquiry inquiry_into(const Failure& failure) const {
    return {.context = context_,
            .job = job_,
            .failure = &failure,
            .family = family_of(job_->name),
            .doubts = {}};
  }

  /// Whether an independent run shows this loose end after the same failure, as a wrapper would be.
  [[nodiscard]] bool always_follows(const Failure& loose_end) const {
    const auto end = inquiry_into(loose_end);
    const auto cause = inquiry_into(job_->findings.failures.front());
    return loose_end.specific && (std::ranges::any_of(context_->lineage().commits(),
                                                      [&](const Lineage::Commit& commit) {
                                                        return end.at(commit).failed_attempts > 0 &&
                                                               cause.at(commit).failed_attempts > 0;
                                                      }) ||
                                  std::ranges::any_of(context_->other_pulls(), [&](const Run* run) {
                                    return end.in(*run).failed_attempts > 0 &&
                                           cause.in(*run).failed_attempts > 0;
                                  }));
  }

  void add(const Failure& failure) {
    auto inquiry = inquiry_into(failure);
    auto judgement = flakes_->by_own_attempts(inquiry);
    if (!judgement && !flakes_->base_may_have_flaked(inquiry)) {
      judgement = broken_on_base(inquiry);
    }
    judgement = judgement ? judgement : flakes_->by_record(inquiry);
    judgement = judgement ? judgement : marked_broken(inquiry);
    judgement = judgement ? judgement : infrastructure(inquiry);
    record(failure, unless_marked_wrong(inquiry, judgement ? unless_voided(std::move(*judgement))
                                                           : introduced_or_unknown(inquiry)));
  }

  [[nodiscard]] Judgement unless_voided(Judgement excuse) const {
    for (const auto& gap : context_->evidence().gaps) {
      if (gap.voids.contains(excuse.verdict) && (gap.job.empty() || gap.job == job_->name)) {
        excuse.verdict = Verdict::Unknown;
        excuse.reason += " That is not enough to excuse it. " + gap.reason;
        excuse.next_step = gap.next_step;
      }
    }
    return excuse;
  }

  void record(Failure failure, Judgement judgement) {
    if (failure.step.empty()) {
      failure.step = job_->step;
    }
    judged_.push_back({.job = job_->name,
                       .attempt = job_->attempt,
                       .failure = std::move(failure),
                       .judgement = std::move(judgement)});
  }

  void add_unknown(const std::string& what, std::string reason, std::string next_step) {
    auto failure = failure_of_status(Kind::Other, what);
    failure.pattern.clear();
    if (job_->log.empty() && !job_->unreadable.empty()) {  // so that each reason is shown
      failure.signature = digest({what, job_->unreadable});
    }
    record(std::move(failure), {.verdict = Verdict::Unknown,
                                .reason = std::move(reason),
                                .next_step = std::move(next_step),
                                .evidence = {},
                                .blame = {}});
  }

  /// Adds what keeps the job's story from being whole, if anything does.
  void add_gap() {
    const auto status = job_->status;
    const auto* passed = context_->run().passing_attempt(job_->name);
    if (is_one_of(status, {Status::Pending, Status::Cancelled}) && passed != nullptr &&
        passed->attempt > job_->attempt) {
      add(failure_of_status(Kind::Other, "the job was stopped, and passed when it was run again"));
    } else if (status == Status::Pending) {
      add_unknown("the job has not ended",
                  job_->unreadable.empty() ? "It has no result yet." : job_->unreadable + ".",
                  "Wait for it to end, then triage again.");
    } else if (status == Status::Cancelled &&
               std::ranges::none_of(job_->findings.failures, &Failure::ends_job)) {
      add_unknown("the job was cancelled", "It was stopped before it had a result.",
                  "Re-run the cancelled jobs.");
    } else if (!job_->unreadable.empty()) {
      add_unknown("the log cannot be read", job_->unreadable + ".",
                  "Get the log again or re-run the job, then triage again.");
    } else if (job_->log.empty()) {
      add_unknown("the job has no log", "Without its log nothing shows how the job ended.",
                  "Add the log to the run, then triage again.");
    } else if (!job_->findings.incomplete.empty()) {
      add_unknown("the log is incomplete",
                  "The log may not show all that failed: " + job_->findings.incomplete + ".",
                  "Get the whole log, or have the job print less, then triage again.");
    } else if (judged_.empty()) {
      add_unknown("the log shows no failure", "The job failed, but its log does not say why.",
                  "Check that this is the job's whole log, or re-run the job.");
    }
  }

  Context* context_;
  FlakeRule* flakes_;
  const Job* job_;
  std::vector<JudgedFailure> judged_;
};

/// Failed tests and lint findings leave the job's other checks to run. Anything else ends it.
bool stops_testing(const JudgedFailure& item) {
  return !is_one_of(item.failure.kind, {Kind::Test, Kind::Lint});
}

JobVerdict judge_job(Context& context, FlakeRule& flakes, const std::vector<const Job*>& attempts,
                     std::vector<JudgedFailure>& all) {
  const auto& last = *attempts.back();
  JobVerdict job;
  job.name = last.name;
  job.verdict = Verdict::Infrastructure;
  job.status = last.status;
  job.allow_failure = last.allow_failure;
  job.url = last.url;
  job.obstacle = last.obstacle;
  bool tested = false;
  for (const auto* attempt : attempts) {
    tested = tested || attempt->status == Status::Passed;
    if (!attempt->needs_verdict()) {
      continue;
    }
    auto judged = JobJudge(context, flakes, *attempt).judge();
    tested = tested || std::ranges::none_of(judged, stops_testing);
    for (auto& item : judged) {
      job.verdict = std::min(job.verdict, item.judgement.verdict);
      all.push_back(std::move(item));
    }
  }
  job.untested = is_excuse(job.verdict) && !tested;
  return job;
}

}  // namespace

Report judge(const Run& run, const Evidence& evidence, const TriageSettings& settings) {
  std::vector<std::string_view> names;
  std::map<std::string_view, std::vector<const Job*>> attempts;
  for (const auto& job : run.jobs) {
    if (!attempts.contains(job.name)) {
      names.emplace_back(job.name);
    }
    attempts[job.name].push_back(&job);
  }
  Report report;
  report.repo = run.repo;
  report.commit = run.commit;
  report.base = run.base();
  report.pull = run.pull ? run.pull->number : 0;
  report.author = run.author();
  report.target = run.target();
  report.time = run.time.value_or(Time{});
  for (const auto& job : run.jobs) {
    if (!job.log_id.empty()) {
      report.log_ids[job.log] = job.log_id;
    }
  }
  report.job_count = names.size();

  Context context(run, evidence, settings);
  FlakeRule flakes(context);
  std::vector<JudgedFailure> failures;
  std::map<std::string_view, std::size_t> places;
  for (const auto name : names) {
    auto& tries = attempts[name];
    std::ranges::stable_sort(tries, {}, &Job::attempt);
    if (std::ranges::any_of(tries, &Job::needs_verdict)) {
      places[name] = report.jobs.size();
      report.jobs.push_back(judge_job(context, flakes, tries, failures));
    }
  }
  report.grid = grid_of(context, report.jobs);
  report.causes = group_by_cause(std::move(failures));
  for (const auto& cause : report.causes) {
    for (const auto& name : cause.jobs) {
      report.jobs[places.at(name)].causes.push_back(cause.id);
    }
  }
  return report;
}

}  // namespace wick::ci
