// What the files that write JSON share. Include it in no header: it is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "ci_tools/text/strings.h"

namespace wick::ci {

using Json = nlohmann::ordered_json;

/// ASCII only, and with no "##" for a CI runner to take as the start of a command.
inline std::string dump(const Json& document) {
  const auto text = document.dump(2, ' ', true, Json::error_handler_t::replace);
  return replace_all(replace_all(text, "##[", "#\\u0023["), "##vso[", "#\\u0023vso[") + "\n";
}

inline void set_if_known(Json& object, const char* key, const std::string& value) {
  if (!value.empty()) {
    object[key] = value;
  }
}

inline void set_if_known(Json& object, const char* key, std::int64_t value) {
  if (value != 0) {
    object[key] = value;
  }
}

inline Json or_null(const std::string& value) { return value.empty() ? Json() : Json(value); }

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  auto array = Json::array();
  for (const auto& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

}  // namespace wick::ci
