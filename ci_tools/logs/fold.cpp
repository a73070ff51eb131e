#include "ci_tools/logs/fold.h"

#include <map>
#include <set>
#include <unordered_map>

#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr LineNumber kSymptomReach = 80;
constexpr LineNumber kNextTo = 8;

/// A symptom belongs to the crash before it, or to a cause of its own kind just before it.
void fold_symptoms(std::vector<Candidate>& causes) {
  Candidate* crash = nullptr;
  LineNumber reach = 0;
  const Candidate* previous = nullptr;
  for (auto& cause : causes) {
    const auto& failure = cause.failure;
    const bool is_symptom = cause.role == Role::Symptom;
    if (!can_kill(failure.kind)) {
      cause.superseded =
          cause.superseded || (is_symptom && previous != nullptr && previous->role == Role::Cause &&
                               previous->failure.kind == failure.kind &&
                               failure.first_line <= previous->failure.last_line + kNextTo);
    } else if (is_symptom && crash != nullptr && failure.first_line <= reach) {
      cause.superseded = true;
      if (crash->role == Role::Symptom && crash->failure.test.empty()) {
        crash->failure.test = failure.test;
      }
      reach = failure.last_line + kSymptomReach;
    } else if (cause.role != Role::Summary && !cause.superseded) {
      crash = &cause;
      reach = failure.last_line + kSymptomReach;
    }
    previous = &cause;
  }
}

bool is_echo_of(const Failure& summary, const Failure& cause) {
  return same_test(summary.test, cause.test) &&
         (summary.file.empty() || cause.file.empty() || !is_test_file(cause.file) ||
          same_file(summary.file, cause.file));
}

void fold_summaries(std::vector<Candidate>& causes) {
  std::unordered_multimap<std::string, Candidate*> by_name;
  std::set<std::string> names;
  for (auto& cause : causes) {
    if (!cause.failure.test.empty()) {
      names.insert(cause.failure.test);
      if (cause.role != Role::Summary || cause.superseded) {
        by_name.emplace(short_test_name(cause.failure.test), &cause);
      }
    }
  }
  // Of two summaries of a test, the one with a message stands.
  for (const bool has_message : {true, false}) {
    for (auto& cause : causes) {
      auto& summary = cause.failure;
      if (cause.role != Role::Summary || cause.superseded || summary.test.empty() ||
          summary.message.empty() == has_message) {
        continue;
      }
      const auto key = short_test_name(summary.test);
      for (auto [at, end] = by_name.equal_range(key); at != end; ++at) {
        if (auto& full = at->second->failure; is_echo_of(summary, full)) {
          cause.superseded = true;
          full.test = summary.test.size() > full.test.size() ? summary.test : full.test;
          full.file = full.file.empty() ? summary.file : full.file;
        }
      }
      // A test also fails when a subtest does.
      const auto child = names.lower_bound(summary.test + "/");
      if (child != names.end() && child->starts_with(summary.test + "/")) {
        cause.superseded = true;
      }
      if (!cause.superseded) {
        by_name.emplace(key, &cause);
      }
    }
  }
}

}  // namespace

bool can_kill(Kind kind) {
  return is_one_of(kind, {Kind::Crash, Kind::Schema, Kind::Timeout, Kind::Infrastructure});
}

void fold_echoes(std::vector<Candidate>& causes) {
  fold_symptoms(causes);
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
    const bool by_place = is_one_of(failure.kind, {Kind::Compile, Kind::Lint});
    const bool counts =
        by_place
            ? seen.emplace(place->second, std::to_string(failure.source_line) + failure.text).second
            : failure.kind == Kind::Test;
    if (is_new) {
      kept.push_back(std::move(failure));
    } else if (counts) {
      ++kept[place->second].count;
    }
  }
  failures = std::move(kept);
}

}  // namespace wick::ci
