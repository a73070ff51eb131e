#include "ci_tools/logs/scan.h"

#include <ranges>

#include "ci_tools/logs/commands.h"
#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr LineNumber kBatchLines = 4096;
constexpr std::size_t kMaxRawLine = std::size_t{1} << 18U;
constexpr int kAnnotatedWeight = 46;
constexpr int kRedWeight = 24;
constexpr int kRecoverableWeight = 69;
constexpr LineNumber kHintGap = 3;

bool is_structure(const Pattern& pattern) {
  return pattern.role >= Role::Step || pattern.fails_step;
}

bool is_finding(Role role) { return role <= Role::Symptom; }

bool has_words(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return is_letter(c); });
}

}  // namespace

Scanner::Scanner(const PatternSet& patterns, ScanOptions options)
    : patterns_(&patterns),
      options_(std::move(options)),
      shortlist_(patterns, options_.exhaustive) {}

void Scanner::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    if (end < kMaxRawLine && partial_line_.empty()) {
      push(bytes.substr(0, end));
      bytes.remove_prefix(end + 1);
      continue;
    }
    // Of a huge line only the two ends are kept, whichever way it arrives in pieces.
    const auto piece = bytes.substr(0, std::min(end, kMaxRawLine));
    partial_line_.append(piece);
    bytes.remove_prefix(piece.size());
    if (partial_line_.size() > kMaxRawLine) {
      partial_line_.erase(kMaxRawLine / 2, partial_line_.size() - kMaxRawLine);
    }
    if (consume(bytes, "\n")) {
      push(partial_line_);
      partial_line_.clear();
    }
  }
}

void Scanner::push(std::string_view line) {
  window_.push(line);
  if (window_.end() - next_ > kBatchLines + kMaxBlockLines) {
    scan_until(next_ + kBatchLines);
    window_.drop_before(next_ - kMaxBlockLines);
  }
}

ScannedLog Scanner::finish() {
  if (!partial_line_.empty()) {
    window_.push(partial_line_);
  }
  scan_until(window_.end());
  if (steps_.overflowed()) {
    incomplete_ = "it holds too many errors to keep them all";
  } else if (incomplete_.empty() && window_.cleaner().promises_ending() && !has_ending_) {
    incomplete_ = "it stops before the job's end";
  }
  return {.steps = steps_.finish(),
          .incomplete = incomplete_,
          .scripts = {scripts_.begin(), scripts_.end()}};
}

void Scanner::scan_until(LineNumber end) {
  auto entries = shortlist_.find(window_, next_, end);
  for (const auto origin = next_; next_ < end; ++next_) {
    std::size_t count = 0;
    while (count < entries.size() && entries[count].line == next_ - origin) {
      ++count;
    }
    const auto* taken_by = scan_line(next_, entries.first(count));
    entries = entries.subspan(count);
    if (options_.observer) {
      options_.observer(next_, window_.text(next_), taken_by);
    }
  }
}

const Pattern* Scanner::scan_line(LineNumber number, std::span<const Shortlist::Entry> entries) {
  auto& line = window_.line(number);
  if (line.has_marker) {
    for (const auto& marker : window_.take_markers()) {
      if (steps_.apply(marker, number)) {
        claim_ = container_ = {};
        muted_until_ = 0;
      }
    }
  }
  if (line.length == 0) {
    return nullptr;
  }
  if (line.annotated) {
    steps_.current().last_annotation = number;
    has_ending_ = true;
  }
  const auto text = window_.text(number);
  const auto command = number > claim_.last ? echoed_command(text) : std::nullopt;
  std::optional<Block> block;
  for (const auto& entry : entries) {
    const auto& rule = patterns_->rules()[entry.rank];
    if (may_apply(*rule.pattern, number, command.has_value())) {
      block = match_block(*patterns_, rule, window_, number);
      if (block) {
        break;
      }
    }
  }
  const auto* pattern = block ? block->rule->pattern : nullptr;
  if (command && (pattern == nullptr || pattern->role == Role::Noise)) {
    steps_.command(number, *command, pattern != nullptr);
    collect_scripts(*command, scripts_);
    muted_until_ = pattern != nullptr ? number + pattern->max_lines : 0;
    line.noise = pattern != nullptr;
  } else if (block) {
    apply(std::move(*block), number);
  } else {
    take_unmatched(number);
  }
  return pattern;
}

bool Scanner::may_apply(const Pattern& pattern, LineNumber number, bool is_command) const {
  if (is_structure(pattern)) {
    return true;
  }
  if (is_command) {
    return pattern.role == Role::Noise;
  }
  // What a test prints about networks and disks may be the very thing that it tests.
  const auto outweighs = [&](const Pattern& outer) {
    return outer.kind != Kind::Test || pattern.kind != Kind::Infrastructure;
  };
  if (number <= claim_.last) {
    const auto& outer = *claim_.pattern;
    return number == claim_.quoted && is_finding(outer.role) && pattern.weight > outer.weight &&
           (outer.kind == Kind::Test ? pattern.kind == Kind::Schema
                                     : is_finding(pattern.role) || pattern.role == Role::Wrapper);
  }
  if (number <= container_.last) {
    return outweighs(*container_.pattern) && pattern.role != Role::Hint &&
           pattern.weight >= kStrongWeight;
  }
  return pattern.role != Role::Hint || number > muted_until_;
}

void Scanner::apply(Block block, LineNumber number) {
  const auto& pattern = *block.rule->pattern;
  auto& causes = steps_.current().causes;
  Claim claim{.pattern = &pattern, .last = block.last, .quoted = block.quoted};
  if (number <= claim_.last && !causes.empty() && causes.back().pattern == claim_.pattern) {
    if (is_structure(pattern)) {
      causes.back().failure.last_line = std::max(number - 1, causes.back().failure.line);
    } else {  // a heavier pattern knows the quoted line better
      block.first = std::min(block.first, causes.back().failure.first_line);
      claim.last = std::max(claim.last, claim_.last);
      causes.back().superseded = true;
    }
  }
  claim_ = {};
  (pattern.container ? container_ : claim_) = claim;
  window_.line(number).noise = pattern.role >= Role::Noise;

  switch (pattern.role) {
    case Role::Cause:
    case Role::Summary:
    case Role::Symptom:
      add_cause(std::move(block), number);
      break;
    case Role::Hint:
      claim_ = {};
      steps_.output(number);
      add_hint(&pattern, pattern.weight, number, std::move(block));
      break;
    case Role::Wrapper:
      add_wrapper(std::move(block));
      break;
    case Role::Noise:
      break;
    case Role::Retry:
      retry(block, number);
      break;
    case Role::Success:
      steps_.recover(std::max(steps_.current().last_wrapper, last_success_), number,
                     kRecoverableWeight);
      last_success_ = number;
      break;
    case Role::Step:
    case Role::Cleanup:
      container_ = {};
      muted_until_ = 0;
      steps_.begin(number, block.captures.message, pattern.role == Role::Cleanup);
      collect_scripts(block.captures.message, scripts_);
      break;
    case Role::Exit:
    case Role::End:
      end_step(std::move(block), number);
      break;
    case Role::Truncation:
      incomplete_ = "the CI cut it short";
      break;
  }
}

void Scanner::take_unmatched(LineNumber number) {
  auto& line = window_.line(number);
  const auto text = window_.text(number);
  if (number <= claim_.last && !is_finding(claim_.pattern->role)) {
    line.noise = claim_.pattern->role != Role::Wrapper;
    if (claim_.pattern->role == Role::Step) {  // the step's script, echoed
      collect_scripts(text, scripts_);
    }
    return;
  }
  if (number <= muted_until_ && !line.annotated) {
    line.noise = true;
    return;
  }
  if (!has_words(text)) {
    return;
  }
  steps_.output(number);
  if (number > std::max(claim_.last, container_.last) && (line.annotated || line.red)) {
    add_hint(nullptr, line.annotated ? kAnnotatedWeight : kRedWeight, number, std::nullopt);
  }
}

void Scanner::add_cause(Block block, LineNumber number) {
  const auto& pattern = *block.rule->pattern;
  steps_.output(number);
  auto& step = pattern.fails_step ? steps_.last_working_step() : steps_.current();
  auto& causes = step.causes;
  // A block that reaches back takes over the lesser findings inside it.
  const auto inside = std::ranges::find_if(std::views::reverse(causes), [&](const auto& cause) {
                        return cause.failure.first_line < block.first;
                      }).base();
  causes.erase(std::remove_if(inside, causes.end(),
                              [&](const Candidate& cause) {
                                return !cause.superseded && cause.failure.last_line <= block.last &&
                                       cause.weight < pattern.weight;
                              }),
               causes.end());
  if (number <= container_.last && !pattern.container && pattern.role != Role::Symptom) {
    const auto outer =
        std::ranges::find(std::views::reverse(causes), container_.pattern, &Candidate::pattern);
    if (outer != causes.rend()) {
      outer->superseded = true;
    }
  }
  if (pattern.fails_step) {
    steps_.fail(step);
    has_ending_ = true;
  }
  steps_.add_cause(step, to_candidate(std::move(block)));
}

void Scanner::add_hint(const Pattern* pattern, int weight, LineNumber number,
                       std::optional<Block> block) {
  if (window_.line(number).annotated) {
    weight = std::max(weight, kAnnotatedWeight);
  }
  // A run of like lines is one hint, which quotes the first.
  if (auto& hints = steps_.current().hints; !hints.empty()) {
    if (auto& last = hints.back(); last.pattern == pattern && last.weight == weight &&
                                   number - last.failure.last_line <= kHintGap) {
      last.failure.last_line = std::max(last.failure.last_line, number);
      return;
    }
  }
  Candidate hint;
  hint.failure = block ? to_failure(std::move(*block), window_)
                       : failure_at(window_, number, number, number);
  hint.role = Role::Hint;
  hint.weight = weight;
  hint.pattern = pattern;
  steps_.add_hint(std::move(hint));
}

void Scanner::add_wrapper(Block block) {
  auto& step = steps_.current();
  step.last_wrapper = block.last;
  if (const int count = to_number(block.captures.count).value_or(0); count > step.failed_tests) {
    step.failed_tests = count;
    step.tally = to_candidate(block);
  }
  if (!step.first_wrapper) {
    step.first_wrapper = to_candidate(std::move(block));
  }
}

void Scanner::retry(const Block& block, LineNumber number) {
  if (block.captures.test.empty()) {
    steps_.recover(number - block.rule->pattern->max_lines, number, 100);
    return;
  }
  const auto passed = to_failure(block, window_).test;
  auto& step = steps_.current();
  std::erase_if(step.causes,
                [&](const Candidate& cause) { return same_test(cause.failure.test, passed); });
  step.failed_tests = 0;  // the earlier counts included this test
}

void Scanner::end_step(Block block, LineNumber number) {
  const auto role = block.rule->pattern->role;
  const auto code = to_number(block.captures.code);
  has_ending_ = true;
  if (role == Role::End && (steps_.any_failed() || code == 0)) {
    return;
  }
  auto& step = steps_.last_working_step();
  if (code == 0) {
    step.outcome = Step::Outcome::Passed;
  } else {
    steps_.fail(step);
    step.exit_code = code.value_or(step.exit_code);
    step.exit = to_candidate(std::move(block));
  }
  container_ = {};
  muted_until_ = 0;
  steps_.begin(number, "", false);
  steps_.current().is_aftermath = true;
}

Candidate Scanner::to_candidate(Block block) const {
  Candidate candidate;
  candidate.pattern = block.rule->pattern;
  candidate.role = candidate.pattern->role;
  candidate.weight = candidate.pattern->weight;
  candidate.failure = to_failure(std::move(block), window_);
  return candidate;
}

}  // namespace wick::ci
