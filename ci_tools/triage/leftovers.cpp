#include "ci_tools/triage/leftovers.h"

#include <mutex>

#include "ci_tools/logs/failed_steps.h"
#include "ci_tools/logs/sign.h"
#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"
#include "ci_tools/triage/inquiry.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxLines = 10'000;
constexpr std::size_t kMaxWitnesses = 3;

struct Line {
  LineNumber number;
  std::string text;
};

/// As in "error: ...", "ERROR: ..." and "protoc: fatal: ...".
bool calls_itself_an_error(std::string_view text) {
  for (int field = 0; field < 2; ++field) {
    const auto end = text.find(": ");
    const auto word = text.substr(0, end);
    if (end == npos || (contains(word, " ") && word != "fatal error")) {
      return false;
    }
    if (is_one_of<std::string>(lowercase(word), {"error", "fatal", "fatal error"})) {
      return true;
    }
    text.remove_prefix(end + 2);
  }
  return false;
}

/// Ninja names a failed target before its output, and Make after it.
bool is_ninja_target(std::string_view text) { return text.starts_with("FAILED: "); }
bool is_make_target(std::string_view text) { return contains(text, ": *** ["); }

int make_depth(std::string_view text) {
  const auto parts = split(text.substr(0, text.find(": *** [")), "[]");
  return parts.size() < 2 ? 0 : to_number(parts.back()).value_or(0);
}

/// The signs of trouble in one log that its failures do not account for.
class Reading {
 public:
  Reading(const Job& job, const InputFile& log, const PatternSet& patterns) : job_(&job) {
    ScanOptions options;
    options.observer = [&](LineNumber number, std::string_view text, const Pattern* pattern) {
      if (pattern == nullptr && calls_itself_an_error(text) && errors_.size() < kMaxLines) {
        errors_.push_back({.number = number, .text = std::string(text)});
      } else if (pattern != nullptr && pattern->role == Role::Wrapper &&
                 (is_ninja_target(text) || is_make_target(text)) && targets_.size() < kMaxLines) {
        targets_.push_back({.number = number, .text = std::string(text)});
      }
    };
    Reader reader(log);
    auto steps = scan_log([&] { return reader.read(); }, patterns, std::move(options)).steps;
    for (auto& step : steps) {
      for (auto& cause : step.causes) {
        sign(cause.failure);
        ++counts_[cause.failure.fingerprint];
      }
    }
    steps_ = failed_steps(std::move(steps));
    for (const auto& failure : job.findings.failures) {
      reported_.insert(failure.fingerprint);
    }
  }

  /// Whether it is worth reading the other logs.
  [[nodiscard]] bool has_signs() const {
    return !errors_.empty() || !targets_.empty() || std::ranges::any_of(steps_, [&](auto& step) {
      return std::ranges::any_of(step.causes, [&](auto& cause) { return is_left_out(cause); });
    });
  }

  /// Lines that a witness may print too.
  [[nodiscard]] std::vector<Line> lines(const Baseline& passing) const {
    std::vector<Line> found;
    for (const auto& step : steps_) {
      add_silent_targets(step, passing, found);
      add_errors(step, found);
    }
    std::erase_if(found, [&](const Line& line) { return passing.has_line(line.text); });
    return found;
  }

  /// A build error that was taken for usual, though the job prints it more often than when it
  /// passes.
  [[nodiscard]] std::optional<Line> surplus(const Baseline& passing) const {
    for (const auto& step : steps_) {
      for (const auto& cause : step.causes) {
        const auto& failure = cause.failure;
        if (const int usual = passing.count(failure.fingerprint);
            is_left_out(cause) && usual > 0 && counts_.at(failure.fingerprint) > usual) {
          return Line{.number = failure.line, .text = failure.text};
        }
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_left_out(const Candidate& cause) const {
    return !cause.superseded && is_one_of(cause.failure.kind, {Kind::Compile, Kind::Link}) &&
           !reported_.contains(cause.failure.fingerprint);
  }

  void add_silent_targets(const Step& step, const Baseline& passing,
                          std::vector<Line>& found) const {
    const auto end = std::max(step.last_output, step.last_wrapper);
    int deepest = 0;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const auto& target = targets_[i];
      if (target.number < step.first_line || target.number > end) {
        continue;
      }
      const bool is_ninja = is_ninja_target(target.text);
      const auto before = i > 0 ? targets_[i - 1].number : 0;
      const auto after = i + 1 < targets_.size() ? targets_[i + 1].number : end + 1;
      const auto explains = [&](const Candidate& cause) {
        const auto& failure = cause.failure;
        const bool is_its_output = failure.line > (is_ninja ? target.number : before) &&
                                   failure.line < (is_ninja ? after : target.number);
        // A parallel Make mixes its targets' output.
        const bool is_its_source =
            !failure.file.empty() && contains(target.text, std::string(stem(failure.file)) + ".");
        return (is_its_output || is_its_source) &&
               (reported_.contains(failure.fingerprint) || passing.count(failure.fingerprint) == 0);
      };
      const int depth = is_ninja ? 0 : make_depth(target.text);
      const bool passes_on = depth < deepest && target.text.ends_with("Error 2");
      deepest = std::max(deepest, depth);
      if (!passes_on && std::ranges::none_of(step.causes, explains)) {
        found.push_back(target);
      }
    }
  }

  /// In the commands that printed causes. What a fault of the machine or the network leads to is
  /// too varied to tell from anything else.
  void add_errors(const Step& step, std::vector<Line>& found) const {
    const auto& failures = job_->findings.failures;
    if (step.causes.empty() || failures.front().kind == Kind::Infrastructure) {
      return;
    }
    const auto first = std::max(step.first_line, step.causes.front().command);
    const auto last = std::max(step.last_wrapper, step.causes.back().failure.last_line);
    std::ranges::copy_if(errors_, std::back_inserter(found), [&](const Line& line) {
      return line.number >= first && line.number <= last &&
             std::ranges::none_of(step.causes, [&](const Candidate& cause) {
               return cause.failure.first_line <= line.number &&
                      line.number <= cause.failure.last_line;
             });
    });
  }

  const Job* job_;
  std::vector<Step> steps_;
  std::vector<Line> errors_;
  std::vector<Line> targets_;
  std::map<std::string, int> counts_;  ///< of the causes in all steps, by fingerprint
  std::set<std::string> reported_;
};

/// The stored logs of independent attempts that share a job's failures.
class WitnessLogs {
 public:
  WitnessLogs(const Case& subject, Past& past)
      : context_(subject.source.run, subject.evidence, subject.config.triage), past_(&past) {}

  /// For each failure the base's log if that has it, and else the newest few. Thread-safe.
  std::vector<std::string> of(const Job& job) {
    const std::scoped_lock lock(lock_);
    std::map<const Job*, const Run*> attempts;
    for (const auto& failure : job.findings.failures) {
      const auto showing = [&](std::span<const Run* const> runs) {
        std::size_t count = 0;
        for (const auto* run : runs) {
          const auto outcome = context_.outcome(*run, family_of(job.name), failure);
          if (outcome.failed_attempts > 0 && count++ < kMaxWitnesses) {
            attempts.emplace(outcome.job, run);
          }
        }
        return count > 0;
      };
      if (const auto* base = context_.base();
          base == nullptr || base->contains_change || !showing(base->runs)) {
        showing(independent_runs());
      }
    }
    std::vector<std::string> logs;
    for (const auto& [attempt, run] : attempts) {
      const auto index = static_cast<std::size_t>(run - context_.evidence().history.data());
      if (auto zstd = past_->file(index, *attempt, attempt->log)) {
        logs.push_back(std::move(*zstd));
      }
    }
    return logs;
  }

 private:
  /// Newest first, but the branch's before pull requests, which may have faults of their own.
  [[nodiscard]] std::vector<const Run*> independent_runs() const {
    auto runs = context_.other_pulls();
    for (const auto& commit : context_.lineage().commits()) {
      if (!commit.contains_change) {
        runs.insert(runs.end(), commit.runs.begin(), commit.runs.end());
      }
    }
    std::ranges::stable_sort(runs, std::greater{},
                             [](const Run* run) { return std::pair(!run->pull, run->time); });
    return runs;
  }

  Context context_;
  Past* past_;
  std::mutex lock_;
};

Failure loose_end_at(const Line& line, const Job& job) {
  Failure failure;
  failure.line = failure.first_line = failure.last_line = failure.excerpt_line = line.number;
  failure.text = failure.excerpt = line.text;
  failure.log = job.log;
  sign_tentative(failure, "");
  failure.loose_end = true;
  mask_secrets(failure);
  return failure;
}

/// A pass settles the matter, and a guess is excused only by its command's whole output.
std::vector<const Job*> excused_attempts(const Run& run, const Report& report) {
  std::set<std::string_view> excused;
  for (const auto& job : report.jobs) {
    if (is_excuse(job.verdict) && run.passing_attempt(job.name) == nullptr) {
      excused.insert(job.name);
    }
  }
  std::vector<const Job*> attempts;
  for (const auto& job : run.jobs) {
    const auto& failures = job.findings.failures;
    if (excused.contains(job.name) && job.status == Status::Failed && !job.log.empty() &&
        !failures.empty() && !failures.front().tentative) {
      attempts.push_back(&job);
    }
  }
  return attempts;
}

}  // namespace

Leftovers find_leftovers(const Case& subject, const Report& report, Past* past, Workers& workers) {
  const auto& patterns = *subject.config.patterns;
  const auto attempts = excused_attempts(subject.source.run, report);
  std::optional<WitnessLogs> witnesses;
  if (past != nullptr && !attempts.empty()) {
    witnesses.emplace(subject, *past);
  }
  std::vector<std::optional<Line>> found(attempts.size());
  workers.run(attempts.size(), [&](std::size_t i) {
    const auto& job = *attempts[i];
    const Reading reading(job, subject.source.folder.file(job.log), patterns);
    if (!reading.has_signs()) {
      return;
    }
    const auto passing =
        (past != nullptr ? past->baseline(job, patterns) : std::nullopt).value_or(Baseline{});
    auto lines = reading.lines(passing);
    if (witnesses && !lines.empty()) {
      Baseline failing;
      for (const auto& zstd : witnesses->of(job)) {
        Reader reader(zstd);
        learn_baseline([&] { return reader.read(); }, patterns, failing);
      }
      std::erase_if(lines, [&](const Line& line) { return failing.has_line(line.text); });
    }
    found[i] = lines.empty() ? reading.surplus(passing) : lines.front();
  });
  Leftovers leftovers;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    if (const auto& line = found[i]) {
      leftovers[{attempts[i]->name, attempts[i]->attempt}] = loose_end_at(*line, *attempts[i]);
    }
  }
  return leftovers;
}

}  // namespace wick::ci
