// The part of CUDA that Wick uses, emulated on the CPU, so that the kernels' own sources run in
// tests where there is no GPU. It is strict where a GPU would often forgive:
//   - Queued work runs only when something waits for it, so a missing wait gives a wrong result.
//   - Device memory cannot be touched outside that work, starts as NaN, and has gaps that
//     AddressSanitizer watches.
//   - A barrier or a shuffle that some of its threads never reach is fatal.
// It shows nothing about speed, about races between threads, or about cuBLAS and CUB themselves.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>

// NOLINTBEGIN: CUDA's names and signatures
#define __global__
#define __device__
#define __grid_constant__
#define __noinline__
#define __launch_bounds__(threads, blocks)
#define __shared__ static
#define CUDART_VERSION 13000

struct dim3 {
  dim3(unsigned first = 1, unsigned second = 1) : x(first), y(second) {}
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
inline dim3 threadIdx, blockIdx, blockDim;

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorNoKernelImageForDevice,
  cudaErrorInvalidResourceHandle,
  cudaErrorNotReady,
  cudaErrorStreamCaptureUnsupported,
};
enum {
  cudaMemcpyDefault,
  cudaHostAllocPortable,
  cudaStreamNonBlocking,
  cudaStreamCaptureModeRelaxed
};

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = cudaGraph_t;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t status);
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaHostAlloc(void** data, std::size_t bytes, int flags);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, int kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, int flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, int flags);

cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph, int flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) { return cudaGraphDestroy(graph); }

namespace emulator {

/// `stream` must be of the current device.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread);
/// Runs `thread` for each thread of the grid, one block after another.
void run_grid(dim3 grid, dim3 block, const std::function<void()>& thread);
/// Waits for the other threads of the warp, or of the block.
void meet(bool is_whole_block);
/// Lets queued work, and only that, touch device memory.
void open_memory(bool is_open);

}  // namespace emulator

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  static_assert((sizeof(Parameters) + ...) <= 4096);
  return emulator::launch(*config, [=] { kernel(arguments...); });
}

inline void __syncthreads() { emulator::meet(true); }
inline void __threadfence_system() {}

template <typename T>
T __shfl_xor_sync(unsigned /*all_lanes*/, T value, int distance) {
  static std::array<T, 1024> offered;
  offered[threadIdx.x] = value;
  emulator::meet(false);
  value = offered[threadIdx.x ^ static_cast<unsigned>(distance)];
  emulator::meet(false);
  return value;
}

inline int __any_sync(unsigned all_lanes, int predicate) {
  for (int distance = 1; distance < 32; distance *= 2) {
    predicate |= __shfl_xor_sync(all_lanes, predicate, distance);
  }
  return predicate != 0;
}

inline int __syncthreads_or(int predicate) {
  static std::array<bool, 1024> offered;
  offered[threadIdx.x] = predicate != 0;
  emulator::meet(true);
  const auto end = offered.begin() + blockDim.x;
  const bool is_any = std::find(offered.begin(), end, true) != end;
  emulator::meet(true);
  return is_any;
}

template <typename T>
void atomicAdd(T* at, T value) {
  *at += value;
}
template <typename T>
T atomicCAS(T* at, T expected, T wanted) {
  const T seen = *at;
  if (seen == expected) {
    *at = wanted;
  }
  return seen;
}
// NOLINTEND
