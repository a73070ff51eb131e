cmake_minimum_required(VERSION 3.25)
project(Downstream LANGUAGES CXX)

if(NOT TARGET Wick::runtime)
  find_package(Wick REQUIRED)
endif()

add_executable(downstream main.cpp softplus.cpp)
target_link_libraries(downstream PRIVATE Wick::runtime)
wick_check_schemas(downstream)

add_executable(downstream-static main.cpp softplus.cpp)
target_link_libraries(downstream-static PRIVATE Wick::runtime_static)

# The same operator as an extension, for `wick-ops --load` or wick::Extension.
add_library(softplus MODULE softplus.cpp)
target_link_libraries(softplus PRIVATE Wick::runtime)
