cmake_minimum_required(VERSION 3.25)
project(Wick VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(WICK_BUILD_TESTS "Build Wick's tests" OFF)
option(WICK_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
  endif()
endif()

add_library(wick_warnings INTERFACE)
target_compile_options(wick_warnings INTERFACE
  -Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${WICK_WERROR}>:-Werror>
  # GCC 12 sees overlapping copies in std::string's operators (its bug 105329).
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

add_subdirectory(ci_tools)

if(WICK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
