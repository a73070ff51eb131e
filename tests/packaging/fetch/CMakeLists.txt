cmake_minimum_required(VERSION 3.25)
project(Fetcher LANGUAGES CXX)

set(WICK_BUILD_DASHBOARD ON)
set(WICK_CUDA OFF)

# With the flags and relative paths of ./dev test, ccache already has most of the objects.
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(WICK_WERROR ON)
find_program(CCACHE ccache REQUIRED)
set(CMAKE_CXX_COMPILER_LAUNCHER env -C ${CLONE}/build/release ${CCACHE})

include(FetchContent)
FetchContent_Declare(Wick GIT_REPOSITORY ${URL} GIT_TAG main
  SOURCE_DIR ${CLONE} BINARY_DIR ${CLONE}/build/release PATCH_COMMAND mkdir -p build/release)
FetchContent_MakeAvailable(Wick)

unset(CMAKE_CXX_COMPILER_LAUNCHER)
add_subdirectory(${DOWNSTREAM} downstream)
