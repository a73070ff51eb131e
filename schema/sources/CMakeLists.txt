find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_library(wick_schema_sources STATIC
  autogen.cpp
  cxx.cpp
  cxx_tokens.cpp
  cxx_values.cpp
  mapped_text.cpp
  mentions.cpp
  python.cpp
  python_calls.cpp
  python_infer.cpp
  python_tokens.cpp
  python_values.cpp
  source_tokens.cpp
  sources.cpp
  yaml.cpp)
target_include_directories(wick_schema_sources PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wick_schema_sources PUBLIC wick_schema wick_warnings PRIVATE PkgConfig::YAML)
