#pragma once

#include <nlohmann/json.hpp>

#include "runtime/core/check.h"

namespace wick::io {

/// Parses JSON whose lists and objects nest at most `deepest`. `name` is what errors call it.
inline nlohmann::json parse_json(const std::string& text, int deepest, const char* name) {
  using Json = nlohmann::json;
  // The first pass keeps nothing: with a callback, keeping a list of objects takes quadratic time.
  std::ignore = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& /*parsed*/) {
    require(depth < deepest || event == Json::parse_event_t::key, name, " is nested too deeply");
    return false;
  });
  return Json::parse(text);
}

}  // namespace wick::io
