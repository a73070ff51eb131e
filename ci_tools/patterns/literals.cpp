#include "ci_tools/patterns/literals.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <numeric>

#include "ci_tools/patterns/expression.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

bool has_outer_alternation(std::string_view expression) {
  int depth = 0;
  bool in_class = false;
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const char c = expression[i];
    if (c == '\\') {
      ++i;
    } else if (c == '[' || c == ']') {
      in_class = c == '[';
    } else if (!in_class && (c == '(' || c == ')')) {
      depth += c == '(' ? 1 : -1;
    } else if (!in_class && c == '|' && depth <= 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

// RE2 gives the expression's literal "atoms" and a monotone test of whether a line with some of
// them could match. Atoms are granted from the shortest up, for as long as the test still fails.
// A matching line must then hold one of those left over, and they are the long, rare ones.
std::vector<std::string> required_literals(std::string_view expression) {
  re2::FilteredRE2 filter(1);
  int id = 0;
  filter.Add(std::string(expression), RE2::Options(RE2::Latin1), &id);
  std::vector<std::string> atoms;
  filter.Compile(&atoms);

  std::vector<int> granted;
  const auto could_match = [&] {
    std::vector<int> candidates;
    filter.AllPotentials(granted, &candidates);
    return !candidates.empty();
  };
  if (could_match()) {
    return {};
  }
  std::vector<std::size_t> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(atoms[i].size(), atoms[i]); });
  std::vector<std::string> required;
  for (const auto index : order) {
    granted.push_back(static_cast<int>(index));
    if (could_match()) {
      granted.pop_back();
      required.push_back(atoms[index]);
    }
  }
  return required;
}

std::pair<std::uint8_t, std::uint8_t> first_character_range(std::string_view expression) {
  constexpr std::pair<std::uint8_t, std::uint8_t> kAny{0, 255};
  if (has_outer_alternation(expression) || !consume(expression, "^")) {
    return kAny;
  }
  for (const auto* indent : {R"(\s*)", R"(\s+)", " *", " +"}) {
    consume(expression, indent);
  }
  // The range is of whole matches, so the tail keeps it from ending where the line goes on.
  const auto source = std::string(expression) + ".*";
  const Expression rest(source);
  std::string min;
  std::string max;
  if (!rest.compiled().ok() || !rest.compiled().PossibleMatchRange(&min, &max, 2) || min.empty() ||
      max.empty() || static_cast<std::uint8_t>(min[0]) <= ' ') {
    return kAny;
  }
  return {min[0], max[0]};
}

}  // namespace wick::ci
