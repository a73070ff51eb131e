#include "ci_tools/logs/fold.h"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr LineNumber kSymptomReach = 80;

/// A signal belongs to the crash, or the earlier signal, shortly before it.
void fold_signals(std::vector<Candidate>& causes) {
  Candidate* crash = nullptr;
  LineNumber reach = 0;
  for (auto& cause : causes) {
    const auto& failure = cause.failure;
    if (!can_kill(failure.kind) || cause.role == Role::Summary || cause.superseded) {
      continue;
    }
    if (cause.role == Role::Symptom && crash != nullptr && failure.first_line <= reach) {
      cause.superseded = true;
      if (crash->role == Role::Symptom && crash->failure.test.empty()) {
        crash->failure.test = failure.test;
      }
    } else {
      crash = &cause;
    }
    reach = failure.last_line + kSymptomReach;
  }
}

/// "This package's tests failed" belongs to what failed since the last such line, and names their
/// package. "This package did not build" belongs to any earlier failure but a test's.
void fold_results(std::vector<Candidate>& causes) {
  std::vector<Failure*> unclaimed;
  bool build_failed = false;
  for (auto& cause : causes) {
    auto& failure = cause.failure;
    if (cause.role != Role::Symptom || can_kill(failure.kind)) {
      unclaimed.push_back(&failure);
      build_failed = build_failed || failure.kind != Kind::Test;
    } else if (failure.kind != Kind::Test) {
      cause.superseded = build_failed;
    } else {
      cause.superseded = !unclaimed.empty();
      for (auto* claimed : std::exchange(unclaimed, {})) {
        claimed->context += claimed->kind == Kind::Test ? failure.symbol : "";
      }
    }
  }
}

/// Tests by their short name and then, where it is known, the name of their file.
class TestIndex {
 public:
  void add(Candidate& cause) {
    const auto& file = cause.failure.file;
    const bool is_own_file = cause.role == Role::Summary || is_test_file(file);
    tests_[short_test_name(cause.failure.test)].emplace(is_own_file ? base_name(file) : "",
                                                        &cause.failure);
  }

  /// The failures that `summary` is about.
  std::vector<Failure*> find(const Failure& summary) {
    auto& by_file = tests_[short_test_name(summary.test)];
    std::vector<Failure*> found;
    const auto search = [&](auto range) {
      for (auto at = range.first; at != range.second; ++at) {
        auto* failure = at->second;
        if ((at->first.empty() || summary.file.empty() || same_file(summary.file, failure->file)) &&
            same_test(summary.test, failure->test)) {
          found.push_back(failure);
        }
      }
    };
    if (summary.file.empty()) {
      search(std::pair(by_file.begin(), by_file.end()));
    } else {
      search(by_file.equal_range(""));
      search(by_file.equal_range(std::string(base_name(summary.file))));
    }
    return found;
  }

  /// For a test that a class inherits, whose code is in another file than the summary names: the
  /// first failure of that class and name that no summary has given its full name yet.
  std::vector<Failure*> find_inherited(const Failure& summary) {
    if (!contains(summary.test, ".py::")) {
      return {};
    }
    for (const auto& [file, failure] : tests_[short_test_name(summary.test)]) {
      const bool has_class = contains(failure->test.substr(0, failure->test.find('[')), ".");
      if (failure->test == summary.test ||
          (has_class && !contains(failure->test, "::") && same_test(summary.test, failure->test))) {
        return {failure};
      }
    }
    return {};
  }

 private:
  std::unordered_map<std::string, std::multimap<std::string, Failure*>> tests_;
};

/// Gives `failures` what their summary knows besides. False if there are none.
bool fold_into(const std::vector<Failure*>& failures, const Failure& summary) {
  for (auto* full : failures) {
    full->test = summary.test.size() > full->test.size() ? summary.test : full->test;
    full->file = full->file.empty() ? summary.file : full->file;
  }
  return !failures.empty();
}

void fold_summaries(std::vector<Candidate>& causes) {
  TestIndex tests;
  std::set<std::string> names;
  for (auto& cause : causes) {
    if (!cause.failure.test.empty()) {
      names.insert(cause.failure.test);
      if (cause.role != Role::Summary || cause.superseded) {
        tests.add(cause);
      }
    }
  }
  // Of two summaries of a test, the one with a message stands.
  std::vector<Candidate*> summaries;
  for (auto& cause : causes) {
    if (cause.role == Role::Summary && !cause.superseded && !cause.failure.test.empty()) {
      summaries.push_back(&cause);
    }
  }
  std::ranges::stable_partition(
      summaries, [](const Candidate* cause) { return !cause->failure.message.empty(); });
  for (auto* cause : summaries) {
    cause->superseded = fold_into(tests.find(cause->failure), cause->failure);
  }
  std::erase_if(summaries, [](const Candidate* cause) { return cause->superseded; });
  for (auto* cause : summaries) {
    // A test also fails when a subtest does.
    const auto parent = cause->failure.test + "/";
    const auto child = names.lower_bound(parent);
    cause->superseded = fold_into(tests.find(cause->failure), cause->failure) ||
                        fold_into(tests.find_inherited(cause->failure), cause->failure) ||
                        (child != names.end() && child->starts_with(parent));
    if (!cause->superseded) {
      tests.add(*cause);
    }
  }
}

}  // namespace

bool can_kill(Kind kind) {
  return is_one_of(kind, {Kind::Crash, Kind::Schema, Kind::Timeout, Kind::Infrastructure});
}

void fold_echoes(std::vector<Candidate>& causes) {
  fold_signals(causes);
  fold_results(causes);
  fold_summaries(causes);
}

void fold_repeats(std::vector<Failure>& failures) {
  std::vector<Failure> kept;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  std::set<std::pair<std::size_t, std::string>> seen;
  for (auto& failure : failures) {
    const auto [place, is_new] =
        places.try_emplace(std::pair(failure.job, failure.fingerprint), kept.size());
    // How often a build repeats an error depends on how far it got, so only places are counted.
    const auto where =
        std::to_string(failure.source_line) + (failure.kind == Kind::Crash ? "" : failure.text);
    const bool by_place = is_one_of(failure.kind, {Kind::Compile, Kind::Lint, Kind::Crash});
    const bool counts =
        by_place ? seen.emplace(place->second, where).second : failure.kind == Kind::Test;
    if (is_new) {
      kept.push_back(std::move(failure));
    } else if (counts) {
      ++kept[place->second].count;
    }
  }
  failures = std::move(kept);
}

}  // namespace wick::ci
