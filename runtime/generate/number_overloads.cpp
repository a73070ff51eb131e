#include "runtime/generate/number_overloads.h"

#include <algorithm>

namespace wick::generate {

std::optional<NumberOverload> number_overload(Parameters own, const Parameters& rival) {
  // Only calls that are short enough for the rival can go astray.
  while (own.size() > rival.size() && !own.back().default_value.empty()) {
    own.pop_back();
  }
  const auto [wanted, taken] =
      std::ranges::mismatch(own, rival, {}, &Parameter::type, &Parameter::type);
  if (own.size() > rival.size() || wanted == own.end() || taken->type != "bool") {
    return std::nullopt;
  }
  const auto& type = wanted->type;
  if (!type.ends_with("IntArrayRef") && type != "const Scalar&" &&
      type != "const std::optional<Scalar>&") {
    return std::nullopt;
  }
  const auto name = wanted->name;
  wanted->name = "static_cast<" + type + ">(" + name + ")";
  auto arguments = names(own);
  *wanted = {.type = "Number", .name = name};
  std::for_each(own.begin(), wanted, [](Parameter& earlier) { earlier.default_value.clear(); });
  return NumberOverload{.parameters = std::move(own), .arguments = std::move(arguments)};
}

}  // namespace wick::generate
