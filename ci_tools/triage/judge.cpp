// Turns a run and its evidence into a report, in three stages.
//
// First, each failure of each attempt gets a verdict from the first rule in rules.h that holds.
// Second, if all of an attempt's failures are excused, the excuses must also account for how it
// ended: a loose end, a time-out or a missing log makes the attempt `unknown` after all. Third, the
// job takes the worst verdict of its attempts, and the failures are grouped into causes.
//
// Nothing here reads a file, the network or the clock, so a saved run is judged alike anywhere.

#include "ci_tools/triage/judge.h"

#include <algorithm>
#include <deque>

#include "ci_tools/text/digest.h"
#include "ci_tools/text/strings.h"
#include "ci_tools/triage/grid.h"
#include "ci_tools/triage/group.h"
#include "ci_tools/triage/rules.h"

namespace wick::ci {
namespace {

using enum Fact::Type;
using Next = NextStep::Type;

/// Something that keeps a job from being judged.
struct Problem {
  const char* label;
  Fact::Type fact;
  Next next_step;
};

/// In the order of Obstacle, after None.
constexpr std::array<Problem, 6> kObstacles{{
    {"it awaits approval", NeedsApproval, Next::Approve},
    {"the workflow failed to start", FailedToStart, Next::OpenPage},
    {"not scanned", NotScanned, Next::AddCiSystem},
    {"the jobs could not be listed", NotListed, Next::TriageAgain},
    {"the job's status is new to Wick", UnknownStatus, Next::OpenPage},
    {"a required job has not run", Required, Next::RunRequiredJob},
}};

class AttemptJudge {
 public:
  /// Failures that no log shows are kept in `made`.
  AttemptJudge(Context& context, const Job& job, std::deque<Failure>& made)
      : context_(&context), record_(&context.record_of(job)), job_(&job), made_(&made) {}

  std::vector<Ruling> judge() {
    if (job_->obstacle != Obstacle::None) {
      add_problem(kObstacles.at(static_cast<std::size_t>(job_->obstacle) - 1), job_->unreadable);
    } else if (job_->status == Status::NotStarted) {
      add(of_status(Kind::Infrastructure, "the job never started"));
    } else {
      judge_log();
    }
    return std::move(rulings_);
  }

 private:
  void judge_log() {
    // A log that was stopped from outside ends at a random line, which is no use as a guess; and
    // where a job was cancelled, the running test did not hang.
    const auto& failures = job_->findings.failures;
    const bool ended_itself = job_->status == Status::Failed;
    const bool timed_out = job_->status == Status::TimedOut;
    bool names_hang = false;
    for (const auto& failure : failures) {
      if (!failure.loose_end &&
          (ended_itself || (!failure.tentative && (timed_out || !failure.unfinished)))) {
        add(failure);
        names_hang = names_hang || failure.unfinished || failure.kind == Kind::Timeout;
      }
    }
    // An excuse has to cover how the job ended, so the rest matters only while nothing blocks.
    if (ended_itself && !blocks_ && passing_attempt() == nullptr) {
      check_excuses_cover_attempt();
    }
    if (timed_out && !blocks_ && !names_hang && !job_->log.empty() && job_->unreadable.empty()) {
      add(of_status(Kind::Timeout, "the job timed out"));
    }
    if (!blocks_) {
      add_gap();
    }
  }

  /// Checks that the excuses cover the whole attempt. Each loose end must also show in a witness,
  /// which is an unrelated attempt that has an excused failure too, or else it is judged on its
  /// own. If the log has a digest of its other output, some witness must have the same one.
  void check_excuses_cover_attempt() {
    for (const auto& failure : job_->findings.failures) {
      if (!failure.loose_end || blocks_) {
        continue;
      }
      const Inquiry inquiry(*context_, *record_, *job_, failure);
      const bool is_usual =
          failure.specific && std::ranges::any_of(inquiry.same, [&](const auto& entry) {
            return std::ranges::any_of(entry.second.sightings, [&](const Sighting& seen) {
              return witnesses_.contains(seen.job);
            });
          });
      if (!is_usual) {
        record(failure, introduced_or_unknown(inquiry));
      }
    }
    const auto& output = job_->findings.output;
    const auto prints_same = [&](const Job* other) { return other->findings.output == output; };
    if (!blocks_ && !output.empty() && !witnesses_.empty() &&
        (output == kUnknownOutput || std::ranges::none_of(witnesses_, prints_same))) {
      for (auto& ruling : rulings_) {
        ruling.judgement.verdict = Verdict::Unknown;
        ruling.judgement.facts.push_back({OutputDiffers});
        ruling.judgement.next_step = {Next::CompareWithBase};
      }
      blocks_ = true;
    }
  }

  void add(const Failure& failure) {
    Inquiry inquiry(*context_, *record_, *job_, failure);
    std::optional<Judgement> excuse;
    for (const auto rule : {in_quarantine, by_experiment, passed_on_retry, broken_on_base,
                            infrastructure, known_to_flake}) {
      if (!excuse) {
        excuse = rule(inquiry);
      }
    }
    auto judgement = excuse ? std::move(*excuse) : introduced_or_unknown(inquiry);
    for (const auto& gap : context_->evidence().gaps) {
      if (gap.voids.contains(judgement.verdict) && (gap.job.empty() || gap.job == job_->name)) {
        judgement.verdict = Verdict::Unknown;
        judgement.facts.push_back(
            {.type = Quoted, .text = "That is not enough to excuse it. " + gap.reason});
        judgement.next_step = {Next::Quoted, gap.next_step};
      }
    }
    if (const auto* mark = mark_for(inquiry, MarkKind::Wrong)) {
      // A verdict that is marked wrong never excuses: `introduced` stays, and the rest are unknown.
      judgement.verdict = std::min(judgement.verdict, Verdict::Unknown);
      judgement.next_step = {Next::ReadLog};
      cite(*mark, judgement);
    }
    if (is_excuse(judgement.verdict)) {
      note_witnesses(inquiry, judgement);
    }
    record(failure, std::move(judgement));
  }

  void note_witnesses(const Inquiry& inquiry, const Judgement& excuse) {
    // A maintainer's word, and a fault in the job's own log, rest on no other run.
    if (is_one_of(excuse.facts[0].type,
                  {ListedAsFlake, Quarantined, MarkedFlaky, MarkedBroken, MachineFault})) {
      return;
    }
    for (const auto& [source, outcome] : inquiry.same) {
      for (const auto& seen : outcome.sightings) {
        if (source->is_independent() && !seen.was_retried) {
          witnesses_.insert(seen.job);
        }
      }
    }
  }

  /// Adds a ruling if the attempt's result is not fully known: it is pending or was cancelled, or
  /// its log is missing, unreadable, incomplete or shows no failure.
  void add_gap() {
    const auto status = job_->status;
    const auto* passed = passing_attempt();
    if (is_one_of(status, {Status::Pending, Status::Cancelled}) && passed != nullptr &&
        passed->attempt > job_->attempt) {
      add(of_status(Kind::Other, "the job was stopped, and passed when it was run again"));
    } else if (status == Status::Pending) {
      add_problem({"the job has not ended", Pending, Next::Wait}, job_->unreadable);
    } else if (status == Status::Cancelled &&
               std::ranges::none_of(job_->findings.failures, &Failure::ends_job)) {
      add_problem({"the job was cancelled", Cancelled, Next::Rerun}, "");
    } else if (!job_->unreadable.empty()) {
      add_problem({"the log cannot be read", Quoted, Next::GetLog}, job_->unreadable);
    } else if (job_->log.empty()) {
      add_problem({"the job has no log", NoLog, Next::GetLog}, "");
    } else if (!job_->findings.incomplete.empty()) {
      add_problem({"the log is incomplete", LogIncomplete, Next::GetLog},
                  job_->findings.incomplete);
    } else if (rulings_.empty()) {
      add_problem({"the log shows no failure", NoFailureShown, Next::GetLog}, "");
    }
  }

  [[nodiscard]] const Job* passing_attempt() const {
    const auto sources = record_->sources();
    const auto& attempts = sources.back().jobs.at(job_->name);
    const auto found = std::ranges::find(attempts, Status::Passed, &Job::status);
    return found == attempts.end() ? nullptr : *found;
  }

  /// A failure that is known from the job's status, and has no line in its log.
  Failure& of_status(Kind kind, const std::string& label) {
    auto& failure = made_->emplace_back();
    failure.kind = kind;
    failure.text = failure.message = label;
    failure.pattern = "status";
    failure.signature = failure.subject = failure.fingerprint = digest({"status", label});
    return failure;
  }

  void add_problem(const Problem& problem, const std::string& text) {
    auto& failure = of_status(Kind::Other, problem.label);
    failure.pattern.clear();
    if (job_->log.empty()) {  // so that each reason is shown
      failure.signature = digest({problem.label, text});
    }
    record(failure,
           {.facts = {{.type = problem.fact, .text = text}}, .next_step = {problem.next_step}});
  }

  void record(const Failure& failure, Judgement judgement) {
    blocks_ = blocks_ || !is_excuse(judgement.verdict);
    rulings_.push_back(
        {.job = job_, .record = record_, .failure = &failure, .judgement = std::move(judgement)});
  }

  Context* context_;
  const TrackRecord* record_;
  const Job* job_;
  std::deque<Failure>* made_;
  std::vector<Ruling> rulings_;
  std::set<const Job*> witnesses_;
  bool blocks_ = false;
};

/// Whether the attempt ran all the checks that it has, whatever failed among them.
bool has_tested(const Job& job) {
  const auto& failures = job.findings.failures;
  if (job.status != Status::Failed || job.findings.ending > Ending::Complete || failures.empty()) {
    return job.status == Status::Passed;
  }
  // If the runner finished, a test's crash or time-out did not keep the others from running.
  return std::ranges::all_of(failures, [&](const Failure& failure) {
    const bool was_survived = job.findings.ending == Ending::Complete && !failure.test.empty() &&
                              is_one_of(failure.kind, {Kind::Crash, Kind::Timeout});
    return failure.loose_end || was_survived || is_one_of(failure.kind, {Kind::Test, Kind::Lint});
  });
}

JobVerdict judge_job(Context& context, const std::vector<const Job*>& attempts,
                     std::deque<Failure>& made, std::vector<Ruling>& all) {
  const auto& last = *attempts.back();
  JobVerdict job;
  job.name = last.name;
  job.verdict = Verdict::Infrastructure;
  job.status = last.status;
  job.allow_failure = last.allow_failure;
  job.url = last.url;
  job.obstacle = last.obstacle;
  for (const auto* attempt : attempts) {
    if (!attempt->needs_verdict()) {
      continue;
    }
    for (auto& ruling : AttemptJudge(context, *attempt, made).judge()) {
      job.verdict = std::min(job.verdict, ruling.judgement.verdict);
      auto& next_step = ruling.judgement.next_step;
      if (next_step.type == Next::Rerun && last.status == Status::Passed) {
        next_step = {};
      }
      all.push_back(std::move(ruling));
    }
  }
  job.untested = is_excuse(job.verdict) && std::ranges::none_of(attempts, [](const Job* attempt) {
                   return has_tested(*attempt);
                 });
  return job;
}

}  // namespace

Report judge(const Run& run, const Evidence& evidence, const TriageSettings& settings) {
  Report report;
  report.repo = run.repo;
  report.commit = run.commit;
  report.base = run.base();
  report.pull = run.pull ? run.pull->number : 0;
  report.author = run.author();
  report.target = run.target();
  report.time = run.time.value_or(Time{});

  std::vector<std::string_view> names;
  std::map<std::string_view, std::vector<const Job*>> attempts;
  for (const auto& job : run.jobs) {
    if (!attempts.contains(job.name)) {
      names.emplace_back(job.name);
    }
    attempts[job.name].push_back(&job);
    if (!job.log_id.empty()) {
      report.log_ids[job.log] = job.log_id;
    }
  }

  Context context(run, evidence, settings);
  std::deque<Failure> made;
  std::vector<Ruling> rulings;
  std::map<std::string_view, std::size_t> places;
  for (const auto name : names) {
    auto& tries = attempts[name];
    std::ranges::stable_sort(tries, {}, &Job::attempt);
    if (std::ranges::count(tries, Status::Skipped, &Job::status) < std::ssize(tries)) {
      ++report.job_count;
    }
    if (std::ranges::any_of(tries, &Job::needs_verdict)) {
      places[name] = report.jobs.size();
      report.jobs.push_back(judge_job(context, tries, made, rulings));
    }
  }
  report.grid = grid_of(context, report.jobs);
  report.causes = group_by_cause(std::move(rulings));
  for (const auto& cause : report.causes) {
    for (const auto& name : cause.jobs) {
      report.jobs[places.at(name)].causes.push_back(cause.id);
    }
  }
  return report;
}

}  // namespace wick::ci
