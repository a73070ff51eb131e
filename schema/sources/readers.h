// One reader for each kind of file. read_source chooses among them.
#pragma once

#include <string_view>

#include "schema/sources/sources.h"

namespace wick::schema {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Where the text proper starts.
constexpr std::size_t start_of(std::string_view file) {
  return file.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

/// Whether `text` is only an operator's name, such as "ns::blur.out".
bool is_bare_name(std::string_view text);

/// Whether `text` starts with a name and a bracket and has an arrow, as hardly any other text does.
bool looks_like_schema(std::string_view text);

Findings read_cxx(std::string_view file, const SourceSettings& settings);
Findings read_python(std::string_view file, const SourceSettings& settings);
Findings read_yaml(std::string_view file);

}  // namespace wick::schema
