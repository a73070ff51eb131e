find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_executable(wick-generate derivatives.cpp main.cpp operators.cpp selection.cpp signature.cpp sources.cpp)
target_link_libraries(wick-generate PRIVATE wick_schema_sources PkgConfig::YAML)
