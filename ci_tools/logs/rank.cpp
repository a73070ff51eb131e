// Each failed step is explained on its own: by all its strong causes if it has any, and otherwise
// by the one weak cause, hint or last line of output that scores best.

#include "ci_tools/logs/rank.h"

#include <cmath>
#include <iterator>
#include <ranges>
#include <unordered_map>

#include "ci_tools/logs/fold.h"
#include "ci_tools/logs/sign.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxFailures = 2000;
constexpr double kTailScore = 17;
constexpr int kRecoveredWeight = 18;
constexpr int kStaleWeight = 45;
/// A fault of the machine or the network ends a job soon. With more lines after it, it did not.
constexpr LineNumber kStaleAfter = 60;
/// From this weight on a fault, such as a full disk, lasts and breaks whatever follows.
constexpr int kLastingWeight = 90;
constexpr LineNumber kAnnotationReach = 8;
constexpr LineNumber kRunGap = 25;
constexpr std::string_view kWasOver = "the tool tried again, or finished well, after it";
constexpr std::string_view kIsUsual = "a passing run prints it too";

bool is_strong(const Candidate& cause) { return cause.weight >= kStrongWeight; }

/// The codes of `timeout`, and of a shell whose child died of SIGILL, ABRT, BUS, FPE, KILL, SEGV
/// or TERM.
bool was_killed(int code) { return is_one_of(code, {124, 132, 134, 135, 136, 137, 139, 143}); }

bool ends_in_annotation(const Step& step) {
  return step.last_annotation != 0 && step.last_annotation + kAnnotationReach >= step.last_output;
}

void append(std::vector<Candidate>& to, auto& from) {
  std::ranges::move(from, std::back_inserter(to));
}

/// For a log that names no failed step: all steps that may have failed, as one.
Step merge_undecided(std::deque<Step>& steps) {
  Step merged;
  for (auto& step : steps) {
    if (step.is_cleanup || step.outcome == Step::Outcome::Passed || step.last_output == 0) {
      continue;
    }
    auto causes = std::move(merged.causes);
    // Each of the earlier steps was followed by another, so most likely it passed.
    for (auto& cause : causes) {
      if (cause.failure.kind != Kind::Test) {
        cause.weight = std::min(cause.weight, kStaleWeight);
      }
    }
    append(causes, step.causes);
    merged = std::move(step);
    merged.causes = std::move(causes);
  }
  return merged;
}

std::vector<Step> failed_steps(std::deque<Step>& steps) {
  std::vector<Step> failed;
  const auto take = [&](auto has_failed) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!has_failed(steps[i])) {
        continue;
      }
      auto& step = failed.emplace_back(steps[i]);
      // A step that prints nothing often only passes on the result of the one before.
      if (step.last_output == 0 && i > 0 && failed.size() == 1) {
        step.causes = steps[i - 1].causes;
        step.last_output = steps[i - 1].last_output;
        for (auto& cause : step.causes) {
          cause.weight = std::min(cause.weight, kStrongWeight - 1);
        }
      }
    }
    return !failed.empty();
  };
  if (!take([](const Step& step) {
        return step.outcome == Step::Outcome::Failed ||
               (ends_in_annotation(step) && !step.is_cleanup && !step.is_aftermath);
      }) &&
      !take([](const Step& step) { return step.last_annotation != 0; })) {
    failed.push_back(merge_undecided(steps));
  }
  return failed;
}

class StepExplainer {
 public:
  StepExplainer(Step& step, const Baseline* baseline, const RankTrace& trace) : step_(&step), baseline_(baseline), trace_(&trace) {}

  std::vector<Failure> explain() {
    discount();
    std::vector<Candidate> strong;
    std::vector<Candidate> weak;
    for (auto& cause : step_->causes) {
      (is_strong(cause) || cause.superseded ? strong : weak).push_back(std::move(cause));
    }
    append(weak, step_->hints);
    fold_echoes(strong);
    std::erase_if(strong, [&](const Candidate& cause) {
      if (cause.superseded) {
        note(cause, "it reports a failure that another line explains");
      }
      return cause.superseded;
    });
    for (const auto& candidate : weak) {
      note(candidate, strong.empty() ? "another weak sign weighs more or is nearer the step's end"
                                     : "it is a weak sign, and its step has a strong cause");
    }
    if (strong.empty()) {
      add_best_guess(weak);
    } else {
      add_causes(strong, weak);
    }
    for (auto& failure : failures_) {
      failure.step = step_->name;
      failure.job = step_->job;
    }
    return std::move(failures_);
  }

 private:
  void note(const Candidate& candidate, std::string_view why) const {
    if (*trace_) {
      (*trace_)(candidate.failure.line, why);
    }
  }

  void lower(Candidate& candidate, int weight, std::string_view why) const {
    candidate.weight = std::min(candidate.weight, weight);
    note(candidate, why);
  }

  /// Lowers the weight of what the log or the baseline shows not to have ended the step.
  void discount() {
    std::unordered_map<std::string, int> counts;
    if (baseline_ != nullptr) {
      for (auto& cause : step_->causes) {
        sign(cause.failure);
        ++counts[cause.failure.fingerprint];
      }
    }
    const auto last_progress = std::max(step_->last_output, step_->last_command);
    const auto is_over = [&](const Candidate& c) {
      return c.retried_at != 0 && last_progress > c.retried_at;
    };
    // From the end, since a fault counts as late if more of them follow it closely.
    auto next_fault = step_->last_output;
    for (auto& cause : std::views::reverse(step_->causes)) {
      const auto& failure = cause.failure;
      if (is_over(cause)) {
        lower(cause, kRecoveredWeight, kWasOver);
      } else if (baseline_ != nullptr &&
                 baseline_->count(failure.fingerprint) >= counts[failure.fingerprint]) {
        lower(cause, kRecoveredWeight, kIsUsual);
      } else if (failure.kind == Kind::Infrastructure && cause.weight < kLastingWeight) {
        if (next_fault - failure.last_line > kStaleAfter) {
          lower(cause, kStaleWeight, "the step went on for long after it");
        } else {
          next_fault = std::min(next_fault, failure.first_line);
        }
      }
    }
    for (auto& hint : step_->hints) {
      if (is_over(hint) || is_usual(hint)) {
        lower(hint, 0, is_over(hint) ? kWasOver : kIsUsual);
      }
    }
  }

  [[nodiscard]] bool is_usual(const Candidate& candidate) const {
    return baseline_ != nullptr && baseline_->has_line(candidate.failure.text);
  }

  /// Weak signs fade with their distance from the end of the step's output.
  [[nodiscard]] double score(const Candidate& candidate) const {
    const auto distance = std::max<LineNumber>(0, step_->last_output - candidate.failure.last_line);
    return candidate.weight - (4 * std::log2(1 + (static_cast<double>(distance) / 10)));
  }

  void add_tentative(Failure failure, bool is_loose_end) {
    if (step_->tail && output_digest_.empty()) {
      output_digest_ = digest_output(step_->tail->output);
    }
    sign_tentative(failure, output_digest_);
    failure.loose_end = is_loose_end;
    failures_.push_back(std::move(failure));
  }

  void add_best_guess(std::vector<Candidate>& weak) {
    const auto best = std::ranges::max_element(weak, {}, [&](const auto& c) { return score(c); });
    const bool has_tail = step_->tail && !is_usual(step_->tail->guess);
    if (best == weak.end() || score(*best) < (has_tail ? kTailScore : 1)) {
      const auto& wrapper = step_->first_wrapper ? step_->first_wrapper : step_->exit;
      if (step_->tail && (has_tail || !wrapper)) {
        add_tentative(step_->tail->guess.failure, false);
      } else if (wrapper) {
        add_tentative(wrapper->failure, false);
      }
      return;
    }
    if (best->role == Role::Hint) {
      add_tentative(best->failure, false);
      return;
    }
    // The findings of one tool come in a run, and each may be what failed it.
    const auto is_alike = [&](const Candidate& other) {
      return other.pattern == best->pattern && other.weight == best->weight;
    };
    auto first = best;
    for (auto at = best; at != weak.begin();) {
      --at;
      if (is_alike(*at) && first->failure.first_line - at->failure.last_line <= kRunGap) {
        first = at;
      }
    }
    for (auto& cause : std::ranges::subrange(first, weak.end())) {
      if (is_alike(cause)) {
        add_tentative(cause.failure, false);
      }
    }
  }

  void add_causes(std::vector<Candidate>& strong, const std::vector<Candidate>& weak) {
    const auto last_command = strong.back().command;
    const auto named = std::ssize(strong);
    // Weights within ten of each other only settle which pattern takes a line.
    std::ranges::stable_sort(strong, std::greater{}, [](const auto& c) { return c.weight / 10; });
    for (auto& cause : strong) {
      sign(cause.failure);
      failures_.push_back(std::move(cause.failure));
    }
    if (const auto* later = later_trouble(weak, last_command)) {
      auto failure = later->failure;
      failure.pattern.clear();
      add_tentative(std::move(failure), true);
    }
    if (step_->tally && named < step_->failed_tests) {
      add_mismatch(step_->tally->failure, "more tests failed than the log explains");
    }
    if (step_->exit && was_killed(step_->exit_code) &&
        std::ranges::none_of(failures_, can_kill, &Failure::kind)) {
      add_mismatch(step_->exit->failure, "the step was killed, which its failures do not explain");
    }
  }

  /// A sign that a command after the last one with a cause failed too.
  [[nodiscard]] const Candidate* later_trouble(const std::vector<Candidate>& weak,
                                               LineNumber command) const {
    if (!step_->tail || step_->tail->guess.command <= command) {
      return nullptr;
    }
    const auto& tail = *step_->tail;
    const auto sign = std::ranges::find_if(weak, [&](const Candidate& candidate) {
      return candidate.command == tail.guess.command && score(candidate) >= kTailScore;
    });
    if (sign != weak.end()) {
      return &*sign;
    }
    return tail.from_script && !is_usual(tail.guess) ? &tail.guess : nullptr;
  }

  void add_mismatch(Failure failure, std::string_view message) {
    failure.message = message;
    sign_tentative(failure, "");
    failure.loose_end = true;
    failures_.push_back(std::move(failure));
  }

  Step* step_;
  const Baseline* baseline_;
  const RankTrace* trace_;
  std::vector<Failure> failures_;
  std::string output_digest_;
};

}  // namespace

Findings rank(ScannedLog log, const Baseline* baseline, const RankTrace& trace) {
  Findings findings{.failures = {},
                    .incomplete = std::move(log.incomplete),
                    .scripts = std::move(log.scripts)};
  auto& failures = findings.failures;
  for (auto& step : failed_steps(log.steps)) {
    std::ranges::move(StepExplainer(step, baseline, trace).explain(), std::back_inserter(failures));
  }
  std::ranges::stable_sort(failures, {}, [](const Failure& failure) {
    return std::pair(failure.loose_end, failure.is_guess());
  });
  fold_repeats(failures);
  if (failures.size() > kMaxFailures) {
    failures.resize(kMaxFailures);
    findings.incomplete = "it holds too many errors to keep them all";
  }
  for (auto& failure : failures) {
    mask_secrets(failure);
  }
  return findings;
}

}  // namespace wick::ci
