add_executable(wick-generate derivatives.cpp main.cpp number_overloads.cpp operators.cpp selection.cpp
                             signature.cpp sources.cpp)
target_link_libraries(wick-generate PRIVATE wick_schema_sources wick_yaml)
