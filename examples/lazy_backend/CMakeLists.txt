cmake_minimum_required(VERSION 3.25)
project(LazyBackend LANGUAGES CXX)

if(NOT TARGET Wick::runtime)
  find_package(Wick REQUIRED)
endif()

# It also loads as an extension: wick-ops --load liblazy.so --device lazy call
add_library(lazy SHARED backend.cpp graph.cpp lowering.cpp primitives.cpp)
target_include_directories(lazy PUBLIC .)
target_link_libraries(lazy PUBLIC Wick::runtime)

add_executable(lazy-demo main.cpp)
target_link_libraries(lazy-demo PRIVATE lazy)
