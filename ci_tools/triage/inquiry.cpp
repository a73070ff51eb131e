#include "ci_tools/triage/inquiry.h"

#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"
#include "ci_tools/triage/blame.h"

namespace wick::ci {
namespace {

/// Bots make the same change in many pull requests, so those are not independent.
bool is_bot(const std::string& author, const TriageSettings& settings) {
  return author.ends_with("[bot]") || author.ends_with("-bot") || author.ends_with("_bot") ||
         is_one_of<std::string_view>(author, {"dependabot", "renovate"}) ||
         std::ranges::any_of(settings.bots, [&](const std::string& bot) {
           return glob_match(lowercase(bot), author);
         });
}

}  // namespace

Context::Context(const Run& run, const Evidence& evidence, const TriageSettings& settings)
    : run_(&run),
      evidence_(&evidence),
      settings_(&settings),
      lineage_(run, evidence),
      base_(lineage_.find(run.base())) {
  const auto own_author = lowercase(run.author());
  if (run.pull && own_author.empty()) {
    return;  // any of the others might be the same person's
  }
  for (const auto& other : evidence.history) {
    if (!other.pull) {
      continue;
    }
    const auto author = lowercase(other.author());
    const auto* its_base = lineage_.find(other.base());
    const bool has_change = (run.change() != 0 && other.change() == run.change()) ||
                            same_commit(other.commit, run.commit) ||
                            same_commit(other.base(), run.commit) ||
                            (its_base != nullptr && its_base->contains_change);
    if (!has_change && !author.empty() && author != own_author && !is_bot(author, settings)) {
      other_pulls_.push_back(&other);
    }
  }
}

const std::optional<Blame>& Context::blame_for(const Failure& failure) {
  const auto [place, is_new] = blames_.try_emplace({failure.fingerprint, failure.source_line});
  if (const auto& diff = evidence_->diff; is_new && diff && !failure.is_guess()) {
    place->second = blame(failure, *diff);
  }
  return place->second;
}

const std::optional<std::string>& Context::test_edit_for(const Failure& failure) {
  const auto [place, is_new] = test_edits_.try_emplace(failure.fingerprint);
  if (const auto& diff = evidence_->diff; is_new && diff) {
    place->second = edited_test(failure, *diff);
  }
  return place->second;
}

Witness witness(const Job* job, const std::string& what, const std::string& commit,
                std::int64_t pull) {
  return {.description = (job != nullptr ? job->name : "the job") + " " + what,
          .commit = commit,
          .pull = pull,
          .job = job != nullptr ? job->name : "",
          .url = job != nullptr ? job->url : ""};
}

}  // namespace wick::ci
