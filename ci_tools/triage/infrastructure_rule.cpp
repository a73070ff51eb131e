#include "ci_tools/triage/infrastructure_rule.h"

#include <fmt/core.h>

#include <set>

#include "ci_tools/text/strings.h"
#include "ci_tools/triage/blame.h"

namespace wick::ci {
namespace {

Judgement own_fault(const Inquiry& inquiry) {
  const auto& failure = *inquiry.failure;
  const bool started = inquiry.job->status != Status::NotStarted;
  return {.verdict = Verdict::Infrastructure,
          .reason = started ? "The log shows a fault of the runner, the network or the disk."
                            : "The CI gave up before any step ran.",
          .next_step = kRerun,
          .evidence = {witness(inquiry.job,
                               started ? fmt::format("shows it at {}:{}", failure.log, failure.line)
                                       : "never started",
                               inquiry.context->run().commit, inquiry.context->run().change())},
          .blame = {}};
}

/// Whether another pull request has this failure for no reason of its own or of its base.
bool is_bystander(const Inquiry& inquiry, const Run& other, const Diff& own_diff) {
  if (!other.changed_files) {
    return false;
  }
  const auto diff = diff_of_names(*other.changed_files);
  const auto is_shared = [&](const ChangedFile& file) {
    return std::ranges::count(own_diff, file.path, &ChangedFile::path) != 0;
  };
  const auto* base = inquiry.context->lineage().find(other.base());
  return !blame(*inquiry.failure, diff) && std::ranges::none_of(diff, is_shared) &&
         (base == nullptr || inquiry.at(*base).count == 0);
}

std::optional<Judgement> outage(const Inquiry& inquiry) {
  const auto& context = *inquiry.context;
  const auto& failure = *inquiry.failure;
  const auto& diff = context.evidence().diff;
  // An earlier doubt means that this is a flake, or the base's failure, whose excuse has lapsed.
  if (!failure.specific || !diff || !inquiry.doubts.empty() ||
      inquiry.context->blame_for(failure) || inquiry.context->test_edit_for(failure) ||
      (context.base() != nullptr && inquiry.at(*context.base()).count > 0)) {
    return std::nullopt;
  }
  const std::chrono::hours reach(context.settings().outage_hours);
  const int own_count = std::max(inquiry.in(context.run()).count, failure.count);
  Judgement judgement;
  std::set<std::string> authors;
  for (const auto* other : context.other_pulls()) {
    if (other->time < context.time() - reach || other->time > context.time() + reach) {
      continue;
    }
    const auto outcome = inquiry.in(*other);
    if (outcome.count >= own_count && is_bystander(inquiry, *other, *diff) &&
        authors.insert(lowercase(other->author())).second) {
      judgement.evidence.push_back(
          witness(outcome.job, fmt::format("fails alike in pull request {}", other->change()),
                  other->commit, other->change()));
    }
  }
  if (std::ssize(authors) < context.settings().outage_authors) {
    return std::nullopt;
  }
  judgement.verdict = Verdict::Infrastructure;
  judgement.reason =
      fmt::format("Unrelated changes by {} began to fail in the same way at about the same time.",
                  counted(authors.size(), "other author"));
  judgement.next_step = "Re-run the failed jobs once the outside cause is mended.";
  return judgement;
}

}  // namespace

std::optional<Judgement> infrastructure(Inquiry& inquiry) {
  const auto& failure = *inquiry.failure;
  if (failure.tentative) {
    return std::nullopt;
  }
  const bool is_fault = failure.kind == Kind::Infrastructure;
  auto judgement = is_fault && !failure.inconclusive ? own_fault(inquiry) : outage(inquiry);
  if (is_fault && !judgement) {
    inquiry.doubts.emplace_back(
        "The machine may be at fault, but so may the change; a re-run would tell.");
  }
  const auto& diff = inquiry.context->evidence().diff;
  if (judgement && diff) {
    if (const auto edited =
            edited_setup(failure, *inquiry.job, *diff, inquiry.context->settings().ci_files)) {
      inquiry.doubts.push_back(fmt::format(
          "It looks like infrastructure, but the change edits {}, which may have caused it.",
          *edited));
      return std::nullopt;
    }
  }
  return judgement;
}

}  // namespace wick::ci
