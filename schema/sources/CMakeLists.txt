# Not through pkg-config, which an offline machine may lack.
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
add_library(wick_yaml INTERFACE)
target_include_directories(wick_yaml SYSTEM INTERFACE ${YAML_INCLUDE_DIR})
target_link_libraries(wick_yaml INTERFACE ${YAML_LIBRARY})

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
target_link_libraries(wick_schema_sources PUBLIC wick_schema wick_warnings PRIVATE wick_yaml)
