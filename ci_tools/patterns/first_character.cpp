#include "ci_tools/patterns/first_character.h"

#include <re2/re2.h>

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
