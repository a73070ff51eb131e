# The library that the runtime loads when it is first asked for a GPU.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
set_property(GLOBAL PROPERTY WICK_CUDA_SOURCES ${sources})

set(WICK_CUDA AUTO CACHE STRING "Whether to build Wick::cuda: ON, OFF, or AUTO for if nvcc is found")
if(NOT WICK_CUDA OR (WICK_CUDA STREQUAL AUTO AND (CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "sanitize")))
  return()
endif()
if(WICK_CUDA STREQUAL AUTO)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cublas)
    message(STATUS "No CUDA toolkit, 12 or later, with cuBLAS: Wick::cuda is left out")
    return()
  endif()
else()
  find_package(CUDAToolkit 12 REQUIRED)
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "The GPUs to compile for; OFF is sm_80, sm_90 and PTX")
endif()
if(WICK_CUDA STREQUAL AUTO)
  # A toolkit may be too old for the C++ compiler, and that must not stop the rest.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cu "#include <algorithm>\n#include <optional>\n__global__ void probe() {}\n")
  if(NOT DEFINED WICK_NVCC_STATUS)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -c probe.cu
      WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    set(WICK_NVCC_STATUS ${status} CACHE INTERNAL "")
  endif()
  if(NOT WICK_NVCC_STATUS EQUAL 0)
    message(WARNING "nvcc cannot compile C++20 here, so Wick::cuda is left out. -DWICK_CUDA=ON shows why.")
    return()
  endif()
endif()
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which first knew that nvcc has C++20
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()

add_library(wick_cuda_kernels MODULE ${sources})
# clang-tidy reads these sources as the tests' emulator compiles them.
set_target_properties(wick_cuda_kernels PROPERTIES
  OUTPUT_NAME ${cuda_name} EXPORT_NAME cuda_kernels LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime
  CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static INSTALL_RPATH_USE_LINK_PATH ON
  EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(wick_cuda_kernels PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
# No kernel uses what is new in sm_90, so one pass of the front end serves both.
target_compile_options(wick_cuda_kernels PRIVATE --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra
  "$<$<NOT:$<BOOL:${CMAKE_CUDA_ARCHITECTURES}>>:--generate-code=arch=compute_80,code=[sm_80,sm_90,compute_80]>"
  $<$<BOOL:${WICK_WERROR}>:--Werror=all-warnings>)
target_link_libraries(wick_cuda_kernels PRIVATE CUDA::cublas)
target_link_options(wick_cuda_kernels PRIVATE LINKER:--no-undefined,--exclude-libs,ALL)

# Linking this builds the library and lets the loader find it. It is still loaded only on first use.
add_library(wick_cuda INTERFACE)
add_library(Wick::cuda ALIAS wick_cuda)
add_dependencies(wick_cuda wick_cuda_kernels)
set_target_properties(wick_cuda PROPERTIES EXPORT_NAME cuda)
target_link_options(wick_cuda INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:$<TARGET_NAME:wick_cuda_kernels>>")

install(TARGETS wick_cuda wick_cuda_kernels EXPORT WickCuda COMPONENT cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT WickCuda NAMESPACE Wick:: FILE WickCudaTargets.cmake COMPONENT cuda
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Wick)
