// What the rules in base_rule, flake_rule and infrastructure_rule are given, and what they answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci_tools/config/settings.h"
#include "ci_tools/triage/evidence.h"
#include "ci_tools/triage/lineage.h"
#include "ci_tools/triage/outcome.h"
#include "ci_tools/triage/report.h"

namespace wick::ci {

inline constexpr const char* kRerun = "Re-run the failed jobs.";

/// What is the same for all failures of a run.
class Context {
 public:
  Context(const Run& run, const Evidence& evidence, const TriageSettings& settings);

  [[nodiscard]] const Run& run() const { return *run_; }
  [[nodiscard]] const Evidence& evidence() const { return *evidence_; }
  [[nodiscard]] const TriageSettings& settings() const { return *settings_; }
  [[nodiscard]] const Lineage& lineage() const { return lineage_; }
  [[nodiscard]] Time time() const { return run_->time.value_or(Time{}); }

  /// The base's commit; null if nothing places it.
  [[nodiscard]] const Lineage::Commit* base() const { return base_; }

  /// Runs of other pull requests, by other people.
  [[nodiscard]] const std::vector<const Run*>& other_pulls() const { return other_pulls_; }

  Outcome outcome(const Run& run, const Family& family, const Failure& failure) {
    return outcomes_.of(run, family, failure);
  }

  Outcome outcome(std::span<const Run* const> runs, const Family& family, const Failure& failure) {
    return outcomes_.of(runs, family, failure);
  }

  /// `blame` and `edited_test` for this run's diff. Many jobs ask about the same failure.
  const std::optional<Blame>& blame_for(const Failure& failure);
  const std::optional<std::string>& test_edit_for(const Failure& failure);

  /// A commit that contains the change has no outcome.
  Outcome outcome(const Lineage::Commit& commit, const Family& family, const Failure& failure) {
    return commit.contains_change ? Outcome{} : outcomes_.of(commit.runs, family, failure);
  }

 private:
  const Run* run_;
  const Evidence* evidence_;
  const TriageSettings* settings_;
  Lineage lineage_;
  const Lineage::Commit* base_;
  std::vector<const Run*> other_pulls_;
  Outcomes outcomes_;
  std::map<std::pair<std::string, int>, std::optional<Blame>> blames_;
  std::map<std::string, std::optional<std::string>> test_edits_;
};

/// One failure of one attempt, being judged.
struct Inquiry {
  Context* context;
  const Job* job;
  const Failure* failure;
  Family family;
  /// Why an excuse that nearly held does not, a sentence each. They go into the final reason.
  std::vector<std::string> doubts;
  /// Set if it may well be a flake that cannot be excused: what would settle that.
  std::string if_flake = {};

  [[nodiscard]] Outcome at(const Lineage::Commit& commit) const {
    return context->outcome(commit, family, *failure);
  }
  [[nodiscard]] Outcome in(const Run& run) const { return context->outcome(run, family, *failure); }
};

/// `what` completes a sentence that starts with the job's name, as in "passes at 4be07aa".
Witness witness(const Job* job, const std::string& what, const std::string& commit,
                std::int64_t pull = 0);

}  // namespace wick::ci
