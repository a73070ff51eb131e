// What the files that read and write JSON share. It is slow to compile, so few headers include it.
#pragma once

#include <nlohmann/json.hpp>

#include "ci_tools/text/strings.h"
#include "ci_tools/text/time.h"

namespace wick::ci {

using Json = nlohmann::ordered_json;

/// Throws Error, speaking of the text as "it", if it is not JSON or nests too deep.
Json parse_json(std::string_view text);

// These read what services send, where any field may be missing or of another type. A `path` is
// keys joined by dots. What is not there is null, empty or 0.
const Json& field(const Json& object, std::string_view path);
std::string text_at(const Json& object, std::string_view path);
std::int64_t number_at(const Json& object, std::string_view path);
bool is_true_at(const Json& object, std::string_view path);
std::optional<Time> time_at(const Json& object, std::string_view path);
const Json::array_t& list_at(const Json& object, std::string_view path);

/// Just these fields of an object.
Json only(const Json& object, std::initializer_list<const char*> keys);

/// On one line, in ASCII.
inline std::string compact(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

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
