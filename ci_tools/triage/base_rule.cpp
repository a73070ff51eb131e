#include "ci_tools/triage/base_rule.h"

#include <fmt/format.h>

#include "ci_tools/text/names.h"

namespace wick::ci {
namespace {

struct Result {
  const Lineage::Commit* commit;
  Outcome outcome;
};

/// The results along `commits`, up to and including the first that is clear. They end at a lost
/// log.
std::vector<Result> results_along(const Inquiry& inquiry,
                                  const std::vector<const Lineage::Commit*>& commits) {
  std::vector<Result> results;
  for (const auto* commit : commits) {
    const auto outcome = inquiry.at(*commit);
    if (outcome.is_lost()) {
      break;
    }
    if (outcome.has_result()) {
      results.push_back({.commit = commit, .outcome = outcome});
      if (outcome.clear) {
        break;
      }
    }
  }
  return results;
}

Witness failing(const Result& result, std::string_view where) {
  return witness(result.outcome.job,
                 fmt::format("fails alike at {}, {}", short_commit(result.commit->hash), where),
                 result.commit->hash);
}

void add_upstream_news(const std::vector<Result>& after, const Run& run, Judgement& judgement) {
  const auto branch = run.target().empty() ? "the branch" : run.target();
  if (after.empty() || !after.back().outcome.clear) {
    judgement.next_step =
        fmt::format("Nothing to fix here. Rebase once it is fixed on {}.", branch);
    return;
  }
  const auto& fix = after.back();
  const auto hash = short_commit(fix.commit->hash);
  judgement.reason += fmt::format(" It is fixed on {} by {}.", branch, hash);
  judgement.next_step = fmt::format("Rebase onto {} or later.", hash);
  judgement.evidence.push_back(
      witness(fix.outcome.job, "no longer has it at " + hash, fix.commit->hash));
}

/// Why the base settles nothing, and what would.
std::pair<std::string, std::string> missing_result(const Inquiry& inquiry) {
  const auto& context = *inquiry.context;
  const auto base = short_commit(context.run().base());
  if (base.empty()) {
    return {"The run names no base to compare with.",
            "Give pull.base in run.json, or pass --repo, and record the base's run."};
  }
  const auto* commit = context.base();
  if (commit != nullptr && commit->contains_change) {
    return {fmt::format("The base, {}, already contains a landing of this change.", base),
            "Run this job on a base without the change, and record that run."};
  }
  if (commit == nullptr || commit->runs.empty()) {
    for (const auto& gap : context.evidence().gaps) {
      if (gap.voids.contains(Verdict::BrokenOnBase) && gap.job.empty()) {
        return {gap.reason, gap.next_step};
      }
    }
    return {fmt::format("No run of the base, {}, is recorded.", base),
            fmt::format("Record the run of {} with 'wick record', then triage again.", base)};
  }
  const auto* job = inquiry.at(*commit).job;
  const auto rerun = fmt::format("Run this job on {}{}, then triage again.", base,
                                 context.evidence().lists_every_attempt ? "" : ", record that run");
  if (job == nullptr || job->status == Status::Skipped) {
    return {fmt::format("The base, {}, did not run this job.", base), rerun};
  }
  if (const auto* lost = inquiry.at(*commit).unread) {
    return {fmt::format("The job failed on the base, {}, and that log cannot be read: {}.", base,
                        lost->unreadable),
            rerun};
  }
  if (job->status == Status::Pending) {
    return {fmt::format("The job is still running on the base, {}.", base),
            context.evidence().lists_every_attempt
                ? "Triage again when it has ended."
                : "Record the base's run again when it has ended, then triage again."};
  }
  return {fmt::format("On the base, {}, the job is not known to have got this far.", base), rerun};
}

std::string what_the_base_did(const Outcome& outcome, const std::string& base) {
  if (outcome.count > 0) {
    return fmt::format("The base, {}, has this failure less often.", base);
  }
  if (outcome.fails_otherwise) {
    return fmt::format("On the base, {}, this test fails too, but in another way.", base);
  }
  if (outcome.failed_attempts > 0) {
    return fmt::format("On the base, {}, it failed but a re-run cleared it.", base);
  }
  return outcome.passed ? fmt::format("The base, {}, passes.", base)
                        : fmt::format("The base, {}, fails, but not with this.", base);
}

}  // namespace

std::optional<Judgement> broken_on_base(Inquiry& inquiry) {
  auto& context = *inquiry.context;
  const auto* base = context.base();
  if (base == nullptr || base->contains_change) {
    return std::nullopt;
  }
  const auto hash = short_commit(base->hash);
  const Result at_base{.commit = base, .outcome = inquiry.at(*base)};
  if (!inquiry.failure->specific) {
    if (at_base.outcome.count > 0) {
      inquiry.doubts.push_back(fmt::format(
          "The base, {}, fails too, but the logs say too little to show that it fails alike.",
          hash));
    }
    return std::nullopt;
  }
  const int needed = std::max(inquiry.in(context.run()).count, inquiry.failure->count);
  const auto is_red = [&](const Result& result) { return result.outcome.count >= needed; };
  const auto distance = context.settings().base_distance;
  const auto after = results_along(inquiry, Lineage::descendants(*base, distance));

  Judgement judgement;
  judgement.verdict = Verdict::BrokenOnBase;
  if (const auto below = context.evidence().pull_below; below != 0 && is_red(at_base)) {
    judgement.reason = fmt::format(
        "It comes from pull request {}, which this one builds on and which fails in the same way.",
        below);
    judgement.next_step = fmt::format("Nothing to fix here. See pull request {}.", below);
    judgement.evidence.push_back(failing(at_base, fmt::format("in pull request {}", below)));
    judgement.evidence.back().pull = below;
    return judgement;
  }
  if (is_red(at_base)) {
    judgement.reason = fmt::format("The base, {}, fails in the same way.", hash);
    judgement.evidence.push_back(failing(at_base, "the base"));
  } else if (at_base.outcome.has_result() || at_base.outcome.is_lost() ||
             inquiry.failure->tentative) {
    return std::nullopt;
  } else {
    const auto before = results_along(inquiry, Lineage::ancestors(*base, distance));
    const auto streak = std::ranges::find_if_not(before, is_red) - before.begin();
    const bool on_both_sides = streak > 0 && !after.empty() && is_red(after[0]);
    if (!on_both_sides && streak < context.settings().red_streak) {
      return std::nullopt;
    }
    judgement.reason = fmt::format(
        "The base, {}, has no result, but the {} fail in the same way.", hash,
        on_both_sides ? "runs before and after it" : fmt::format("{} runs before it", streak));
    const auto cited = on_both_sides ? 1 : context.settings().red_streak;
    for (const auto& result : std::span(before).first(static_cast<std::size_t>(cited))) {
      judgement.evidence.push_back(failing(result, "before the base"));
    }
    if (on_both_sides) {
      judgement.evidence.push_back(failing(after[0], "after the base"));
    }
  }
  add_upstream_news(after, context.run(), judgement);
  return judgement;
}

Judgement introduced_or_unknown(const Inquiry& inquiry) {
  const auto& context = *inquiry.context;
  const auto& failure = *inquiry.failure;
  // A base that has seen the change land can excuse nothing, but its passing still tells.
  auto at_base = context.base() != nullptr
                     ? inquiry.context->outcome(context.base()->runs, inquiry.family, failure)
                     : Outcome{};
  if (at_base.count > 0 && context.base()->contains_change) {
    at_base = {};
  }
  const auto base = short_commit(context.run().base());
  // A failure that says too little may or may not be the one that the base has.
  const bool base_is_better =
      at_base.clear || (at_base.count > 0 && failure.specific && inquiry.if_flake.empty());

  Judgement judgement;
  std::vector<std::string> sentences;
  if (base_is_better) {
    sentences.push_back(what_the_base_did(at_base, base));
    judgement.evidence.push_back(
        witness(at_base.job,
                fmt::format("{} at {}, the base", at_base.passed ? "passes" : "gets past it", base),
                context.run().base()));
  }
  judgement.blame = inquiry.context->blame_for(failure);
  if (judgement.blame) {
    sentences.push_back(judgement.blame->why);
    judgement.evidence.push_back({.description = "the change edits " + judgement.blame->place(),
                                  .commit = context.run().commit,
                                  .pull = context.run().change(),
                                  .job = {},
                                  .url = {}});
  }
  if (failure.is_guess()) {
    sentences.insert(sentences.begin(), failure.loose_end
                                            ? "The job's other failures do not explain this."
                                            : "No pattern explains this log; the line is a guess.");
    judgement.next_step = "Read the log. A pattern in wick.toml would let Wick judge it.";
  } else if (!inquiry.if_flake.empty()) {
    judgement.next_step = inquiry.if_flake;
  } else if (base_is_better || (judgement.blame && at_base.count == 0)) {
    judgement.verdict = Verdict::Introduced;
    const auto place = judgement.blame ? judgement.blame->place() : "";
    judgement.next_step = place.empty() ? "Fix it in this change." : "Fix " + place + ".";
  } else if (at_base.count > 0) {
    judgement.next_step = "Have the job print why it fails, or add a pattern to wick.toml.";
  } else {
    auto [reason, next_step] = missing_result(inquiry);
    sentences.push_back(std::move(reason));
    judgement.next_step = std::move(next_step);
  }
  sentences.insert(sentences.end(), inquiry.doubts.begin(), inquiry.doubts.end());
  judgement.reason = fmt::format("{}", fmt::join(sentences, " "));
  return judgement;
}

}  // namespace wick::ci
