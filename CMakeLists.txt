cmake_minimum_required(VERSION 3.25)
project(Wick VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(WICK_BUILD_TOOLS "Build the wick executable; without it, Wick::schema needs no other library" ON)
option(WICK_BUILD_TESTS "Build Wick's tests" OFF)
option(WICK_FUZZ "Build the libFuzzer programs, which takes Clang" OFF)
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

include(GNUInstallDirs)
add_subdirectory(schema)
if(WICK_BUILD_TOOLS OR WICK_FUZZ)
  add_subdirectory(schema/sources)
endif()
if(WICK_BUILD_TOOLS)
  add_subdirectory(ci_tools)
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Wick)
write_basic_package_version_file(WickConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Wick NAMESPACE Wick:: FILE WickConfig.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/WickConfigVersion.cmake DESTINATION ${package_folder})

if(WICK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WICK_BUILD_TESTS OR WICK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
