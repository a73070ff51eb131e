#include "runtime/backend/cuda/kernels/elements.h"

namespace wick::cuda {
namespace {

/// This thread's element of `listed`, and the one that its index names. That one is null if the
/// index is out of range.
struct Pair {
  __device__ Pair(const IndexJob& job, std::int64_t number) {
    const auto offsets = job.walk.offsets<3>(number);
    listed = job.listed.data + offsets[0];
    const auto place = *typed<std::int64_t>(job.index + offsets[1]);
    if (place >= 0 && place < job.size) {
      indexed = job.indexed + offsets[2] + (place * job.step);
      return;
    }
    volatile IndexFault& fault = *job.fault;
    fault.place = place;
    fault.dim = job.dim;
    fault.size = job.size;
    __threadfence_system();
    fault.is_set = 1;
  }

  char* listed = nullptr;
  char* indexed = nullptr;
};

template <typename Unit>
__global__ void gather(const __grid_constant__ IndexJob job) {
  if (const auto number = thread_number(); number < job.walk.count()) {
    const Pair pair(job, number);
    *typed<Unit>(pair.listed) = pair.indexed != nullptr ? *typed<Unit>(pair.indexed) : Unit{};
  }
}

/// Tries again until no other thread has changed the element in the meantime.
template <typename T>
__device__ void combine_atomically(Combine how, void* at, T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  Bits seen = *typed<Bits>(at);
  Bits expected = 0;
  do {
    expected = seen;
    T element{};
    memcpy(&element, &expected, sizeof(T));
    element = combined(how, element, value);
    Bits wanted = 0;
    memcpy(&wanted, &element, sizeof(T));
    seen = atomicCAS(typed<Bits>(at), expected, wanted);
  } while (seen != expected);
}

template <typename T>
__global__ void scatter(const __grid_constant__ IndexJob job, Combine how) {
  const auto number = thread_number();
  if (number >= job.walk.count()) {
    return;
  }
  const Pair pair(job, number);
  if (pair.indexed == nullptr) {
    return;
  }
  const T value = *typed<T>(pair.listed);
  if (how == Combine::Add) {
    // CUDA adds 64-bit integers only as unsigned ones, which gives the same bits.
    using Added = std::conditional_t<std::is_integral_v<T>, unsigned long long, T>;
    atomicAdd(typed<Added>(pair.indexed), static_cast<Added>(value));
  } else if (how == Combine::Replace) {
    *typed<T>(pair.indexed) = value;
  } else {
    combine_atomically(how, pair.indexed, value);
  }
}

template <typename Unit>
__global__ void join(const __grid_constant__ JoinJob job) {
  const auto& part = job.parts[blockIdx.y];
  if (const auto number = thread_number(); number < job.rows * part.width) {
    const auto row = job.rows == 1 ? 0 : number / part.width;
    typed<Unit>(job.out)[(row * (job.width - part.width)) + part.start + number] =
        typed<Unit>(part.data)[number];
  }
}

}  // namespace

void run(const IndexJob& job, cudaStream_t stream) {
  if (const auto how = job.combine) {
    visit_computed(job.listed.dtype,
                   [&]<typename T>() { start(scatter<T>, job.walk.count(), stream, job, *how); });
  } else {
    visit_width(job.unit,
                [&]<typename Unit>() { start(gather<Unit>, job.walk.count(), stream, job); });
  }
}

void run(const JoinJob& job, cudaStream_t stream) {
  std::int64_t widest = 0;
  for (const auto& part : job.parts) {
    widest = std::max(widest, part.width);
  }
  visit_width(job.unit, [&]<typename Unit>() {
    start(join<Unit>, {job.rows * widest, static_cast<std::int64_t>(job.count)}, stream, job);
  });
}

}  // namespace wick::cuda
