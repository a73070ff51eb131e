#include "runtime/generate/number_overloads.h"

#include <algorithm>

namespace wick::generate {

std::vector<NumberOverload> number_overloads(Parameters own, const Parameters& rival) {
  // Only calls that are short enough for the rival can go astray.
  while (own.size() > rival.size() && !own.back().default_value.empty()) {
    own.pop_back();
  }
  const auto [wanted, taken] =
      std::ranges::mismatch(own, rival, {}, &Parameter::type, &Parameter::type);
  if (own.size() > rival.size() || wanted == own.end() || taken->type != "bool") {
    return {};
  }
  const auto type = wanted->type;
  const auto name = wanted->name;
  const bool is_list = type.ends_with("IntArrayRef");
  if (!is_list && type != "const Scalar&" && type != "const std::optional<Scalar>&") {
    return {};
  }
  wanted->name = "static_cast<" + type + ">(" + name + ")";
  const auto arguments = names(own);

  std::for_each(own.begin(), wanted, [](Parameter& earlier) { earlier.default_value.clear(); });
  *wanted = {.type = "detail::NumberType auto", .name = name};
  std::vector<NumberOverload> overloads{{.parameters = own, .arguments = arguments}};
  if (is_list) {
    wanted->type = "std::initializer_list<std::int64_t>";
    overloads.push_back({.parameters = own, .arguments = arguments});
  }
  return overloads;
}

}  // namespace wick::generate
