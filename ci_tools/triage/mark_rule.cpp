#include "ci_tools/triage/mark_rule.h"

#include <fmt/core.h>

#include "ci_tools/text/strings.h"

namespace wick::ci {

const Mark* mark_for(const Inquiry& inquiry, MarkKind kind) {
  const auto& failure = *inquiry.failure;
  for (const auto& mark : inquiry.context->evidence().marks) {
    if (mark.kind == kind && mark.signature == failure.signature &&
        (kind == MarkKind::Wrong ||
         (failure.specific && contains_word(mark.fingerprints, failure.fingerprint)))) {
      return &mark;
    }
  }
  return nullptr;
}

std::string cite(const Mark& mark) {
  constexpr std::array kWords{"flaky", "broken on base", "wrongly judged"};
  const auto reason = mark.reason.substr(0, mark.reason.find_last_not_of(". ") + 1);
  return fmt::format("{} marked it as {}: {}.", mark.author,
                     kWords.at(static_cast<std::size_t>(mark.kind)), reason);
}

Witness witness_of(const Mark& mark) {
  Witness witness;
  witness.description = fmt::format("marked by {} on {}", mark.author, format_date(mark.time));
  return witness;
}

std::optional<Judgement> marked_broken(Inquiry& inquiry) {
  const auto* mark = mark_for(inquiry, MarkKind::BrokenOnBase);
  if (mark == nullptr) {
    return std::nullopt;
  }
  const auto* base = inquiry.context->base();
  if (base != nullptr && (base->contains_change || inquiry.at(*base).has_result())) {
    inquiry.doubts.push_back(cite(*mark) + " That does not hold for this base.");
    return std::nullopt;
  }
  return Judgement{.verdict = Verdict::BrokenOnBase,
                   .reason = cite(*mark),
                   .next_step = "Nothing to fix here. Rebase once it is fixed.",
                   .evidence = {witness_of(*mark)},
                   .blame = {}};
}

Judgement unless_marked_wrong(const Inquiry& inquiry, Judgement judgement) {
  if (const auto* mark = mark_for(inquiry, MarkKind::Wrong)) {
    // Whichever way it was wrong, what blocked goes on blocking.
    judgement.verdict = std::min(judgement.verdict, Verdict::Unknown);
    judgement.reason += " " + cite(*mark);
    judgement.next_step = "Read the log, and judge it yourself.";
    judgement.evidence.push_back(witness_of(*mark));
  }
  return judgement;
}

}  // namespace wick::ci
