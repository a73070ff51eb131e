// Is the failure inherited from the commit that the change builds on?
//
//   main   A   B   C   D   E
//   shows  ok  X   ?   X   ok      a change on C is excused: it began at B, and E fixed it
//
// The base's own result decides if it has one. Otherwise the nearest results on both sides must
// show the failure, or several in a row before it. The base must show it at least as many times as
// the change does, since one more of the same error is the change's own.

#include <algorithm>

#include "ci_tools/triage/rules.h"

namespace wick::ci {
namespace {

using enum Fact::Type;

/// The commits in a row that have the failure, and the one after them that is known to lack it.
struct RedSpan {
  std::vector<const Outcome*> red;
  const Source* clear = nullptr;
};

/// Follows `commits` for as long as they show the failure at least `needed` times. Commits with no
/// result are skipped. One with an unreadable log, or with fewer of the failure, ends the search.
RedSpan stretch_along(const Inquiry& inquiry, std::span<const Lineage::Commit* const> commits,
                      int needed) {
  RedSpan stretch;
  for (const auto* commit : commits) {
    const auto* source = inquiry.record->at(commit);
    const auto& outcome = inquiry.in(source);
    if (outcome.count >= needed) {
      stretch.red.push_back(&outcome);
    } else if (source != nullptr && outcome.count == 0 && source->reached(inquiry.failure->kind)) {
      stretch.clear = source;
      break;
    } else if (source != nullptr && (outcome.count > 0 || source->unreadable != nullptr)) {
      break;
    }
  }
  return stretch;
}

/// One failure of a test that flakes does not show that the base is broken.
bool may_have_flaked(const Inquiry& inquiry, const Outcome& at_base, const RedSpan& before) {
  return at_base.failures == 1 && before.red.empty() &&
         inquiry.rate.sources >= inquiry.context->settings().flake_sightings;
}

std::optional<Judgement> marked_broken(Inquiry& inquiry, bool base_has_result) {
  const auto* mark = mark_for(inquiry, MarkKind::BrokenOnBase);
  if (mark == nullptr) {
    return std::nullopt;
  }
  Judgement judgement{.verdict = Verdict::BrokenOnBase, .next_step = {NextStep::Type::WaitForFix}};
  cite(*mark, judgement);
  if (base_has_result) {
    inquiry.doubts.insert(inquiry.doubts.end(), {judgement.facts[0], {MarkIsOutdated}});
    return std::nullopt;
  }
  return judgement;
}

bool edits_what_failed(Inquiry& inquiry) {
  const auto& change = inquiry.involvement();
  return change.edited_test || change.edited_code;
}

void add_beginning(const std::string& base, const RedSpan& before, Judgement& judgement) {
  judgement.began =
      before.red.empty() ? base : short_commit(before.red.back()->source->commit->hash);
  if (before.clear != nullptr) {
    judgement.facts.push_back({BeganAt, judgement.began});
  }
}

void add_next_step(const Context& context, const RedSpan& after, Judgement& judgement) {
  const auto& run = context.run();
  if (after.clear != nullptr) {
    const auto fix = short_commit(after.clear->commit->hash);
    judgement.facts.push_back({.type = FixedAt, .name = fix, .text = run.target()});
    judgement.next_step = {NextStep::Type::Rebase, fix};
    judgement.evidence.push_back(
        witness(Witness::Shows::NoSuchFailure, *after.clear, *after.clear->some_attempt()));
  } else if (!run.pull && !run.branch.empty()) {
    judgement.next_step = {NextStep::Type::FixOnBranch, run.branch};
  } else {
    judgement.next_step = {NextStep::Type::WaitForFix, run.target()};
  }
}

}  // namespace

std::optional<Judgement> broken_on_base(Inquiry& inquiry) {
  const auto& context = *inquiry.context;
  const auto& failure = *inquiry.failure;
  if (context.base() == nullptr || context.base()->contains_change) {
    return marked_broken(inquiry, context.base() != nullptr);
  }
  const auto hash = short_commit(context.base()->hash);
  const auto* base = inquiry.record->at(context.base());
  const auto& at_base = inquiry.in(base);
  if (!failure.specific) {
    if (at_base.count > 0) {
      inquiry.doubts.push_back({BaseSaysTooLittle, hash});
    }
    return std::nullopt;
  }
  const int needed = std::max(inquiry.in(&inquiry.own()).count, failure.count);
  const auto before = stretch_along(inquiry, context.before_base(), needed);
  const auto after = stretch_along(inquiry, context.after_base(), needed);
  const bool has_result = at_base.failures > 0 || (base != nullptr && base->reached(failure.kind));
  const bool may_infer =
      !has_result && !failure.tentative && (base == nullptr || base->unreadable == nullptr);

  if (at_base.count >= needed && may_have_flaked(inquiry, at_base, before)) {
    auto doubts = inquiry.doubts;
    if (auto flake = known_to_flake(inquiry)) {
      return flake;
    }
    inquiry.doubts = std::move(doubts);
    if (edits_what_failed(inquiry)) {
      inquiry.doubts.push_back({BaseMayHaveFlaked, hash});
      return std::nullopt;
    }
  }

  Judgement judgement{.verdict = Verdict::BrokenOnBase};
  if (at_base.count >= needed) {
    judgement.facts.push_back({BaseFails, hash});
    judgement.evidence.push_back(witness(at_base));
  } else if (may_infer && !before.red.empty() && !after.red.empty()) {
    judgement.facts.push_back({FailsAroundBase, hash});
    judgement.evidence = {witness(*before.red[0]), witness(*after.red[0])};
  } else if (may_infer && std::ssize(before.red) >= context.settings().red_streak) {
    judgement.facts.push_back({FailsBeforeBase, hash, static_cast<int>(before.red.size())});
    for (const auto* outcome :
         std::span(before.red).first(static_cast<std::size_t>(context.settings().red_streak))) {
      judgement.evidence.push_back(witness(*outcome));
    }
  } else {
    return marked_broken(inquiry, has_result);
  }

  if (const auto below = context.evidence().pull_below; below != 0 && at_base.count >= needed) {
    judgement.facts = {{PullBelowFails, std::to_string(below)}};
    judgement.next_step = {NextStep::Type::SeePullBelow, std::to_string(below)};
    judgement.evidence[0].pull = below;
    return judgement;
  }
  add_beginning(hash, before, judgement);
  add_next_step(context, after, judgement);
  return judgement;
}

}  // namespace wick::ci
