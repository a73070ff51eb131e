// Two GPUs of 256 MiB each.

#include <cuda_runtime.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

namespace {

constexpr int kDevices = 2;
constexpr std::size_t kCapacity = 256 << 20;
constexpr std::size_t kAlignment = 256;
constexpr std::size_t kPage = 4096;

struct Memory {
  std::mutex mutex;
  char* start = static_cast<char*>(
      mmap(nullptr, kDevices* kCapacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::map<std::size_t, std::size_t> taken;  ///< sizes by offset
  std::vector<std::size_t> fresh;            ///< yet to be filled with NaN
};

Memory& memory() {
  static auto* const one = new Memory;
  return *one;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

std::size_t first_offset() { return static_cast<std::size_t>(current_device()) * kCapacity; }
std::size_t with_gap(std::size_t bytes) { return ((bytes / kAlignment) + 2) * kAlignment; }

}  // namespace

void emulator::open_memory(bool is_open) {
  auto& all = memory();
  const std::scoped_lock lock(all.mutex);
  mprotect(all.start, kDevices * kCapacity, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
  for (; is_open && !all.fresh.empty(); all.fresh.pop_back()) {
    if (const auto found = all.taken.find(all.fresh.back()); found != all.taken.end()) {
      // Of a large block only the start, since most of a workspace is never touched.
      std::memset(all.start + found->first, 0xFF, std::min(found->second, 64 * kPage));
    }
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = kDevices;
  return visible != nullptr && *visible == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current_device() = device;
  return device >= 0 && device < kDevices ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock lock(memory().mutex);
  *free = *total = kCapacity;
  for (const auto& [offset, bytes] : memory().taken) {
    *free -= offset - first_offset() < kCapacity ? bytes : 0;
  }
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  auto& all = memory();
  const std::scoped_lock lock(all.mutex);
  auto offset = first_offset() + kAlignment;
  for (auto next = all.taken.lower_bound(offset);
       next != all.taken.end() && next->first < offset + with_gap(bytes); ++next) {
    offset = next->first + with_gap(next->second);
  }
  if (offset + with_gap(bytes) > first_offset() + kCapacity) {
    return cudaErrorMemoryAllocation;
  }
  all.taken[offset] = bytes;
  all.fresh.push_back(offset);
  *data = all.start + offset;
  ASAN_POISON_MEMORY_REGION(all.start + offset - kAlignment, kAlignment + with_gap(bytes));
  ASAN_UNPOISON_MEMORY_REGION(*data, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  auto& all = memory();
  const std::scoped_lock lock(all.mutex);
  const auto found =
      all.taken.extract(static_cast<std::size_t>(static_cast<char*>(data) - all.start));
  if (!found) {
    return cudaErrorInvalidValue;
  }
  ASAN_POISON_MEMORY_REGION(data, found.mapped());
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, int /*flags*/) {
  *data = bytes <= kCapacity ? std::aligned_alloc(kAlignment, with_gap(bytes)) : nullptr;
  return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* data) {
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, int /*kind*/,
                            cudaStream_t stream) {
  return emulator::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}
