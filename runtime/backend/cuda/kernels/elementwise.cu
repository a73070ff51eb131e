// Elementwise kernels. The host describes the work in a job (see jobs.h), which names its functor
// by an index; `run` turns that index and the dtypes back into template arguments.
//
// - `map_elements` gives each thread one element, and takes any strides and dtypes.
// - `map_packs` gives each thread one aligned pack of neighbouring elements, which it loads and
//   stores whole. The host asks for it by setting `job.packed`.
// - `tabulate` has no inputs: each element is a function of its index.
//
// For example, in `x + 1` on packs, a thread loads one pack of x, takes the 1 from `job.numbers`,
// and stores one pack of the result.
//
// Invariants: operand 0 is the output; an input without data is a number; the walk's offsets are in
// bytes; and threads past the end of the work do nothing.

#include "runtime/backend/cuda/kernels/elements.h"
#include "runtime/ops/functors.h"
#include "runtime/ops/series.h"

namespace wick::cuda {
namespace {

template <typename F, typename T, std::size_t N>
__device__ auto apply(const F& function, const std::array<T, N>& values) {
  if constexpr (N == 1) {
    return function(values[0]);
  } else if constexpr (N == 2) {
    return function(values[0], values[1]);
  } else {
    return function(values[0], values[1], values[2]);
  }
}

/// For any strides and dtypes.
template <typename F, typename T>
__global__ void map_elements(const __grid_constant__ MapJob job, const F function) {
  constexpr auto kInputs = functor::kArity<F>;
  const auto index = thread_number();
  if (index >= job.walk.count()) {
    return;
  }
  const auto offsets = job.walk.offsets<kInputs + 1>(index);
  std::array<T, kInputs> values{};
#pragma unroll
  for (std::size_t i = 1; i <= kInputs; ++i) {
    const auto& in = job.operands[i];
    values[i - 1] =
        in.data != nullptr ? load<T>(in.data + offsets[i], in.dtype) : job.numbers[i].as<T>();
  }
  store(job.operands[0].data + offsets[0], job.operands[0].dtype, apply(function, values));
}

/// Of an input that gives one element for the whole pack, only the first is loaded.
template <typename In, std::size_t Length>
__device__ Pack<In, Length> load_pack(const MapJob& job, std::size_t input, std::int64_t offset) {
  Pack<In, Length> pack{};
  if (const auto* data = job.operands[input].data; job.walk.inner_step(input) != 0) {
    pack = *typed<Pack<In, Length>>(data + offset);
  } else if (data != nullptr) {
    pack.items[0] = *typed<In>(data + offset);
  }
  return pack;
}

template <typename F, typename In, typename Out>
__global__ void map_packs(const __grid_constant__ MapJob job, const F function) {
  using T = Computed<In>;
  constexpr auto kInputs = functor::kArity<F>;
  constexpr auto kLength = static_cast<std::size_t>(pack_length(kDtypeOf<In>, kDtypeOf<Out>));
  const auto index = thread_number();
  if (index >= job.walk.count()) {
    return;
  }
  const auto offsets = job.walk.offsets<kInputs + 1>(index);
  // Converting the mask of `Where` waits for its load. Going backwards loads the mask last, so that
  // the other loads are already under way.
  std::array<Pack<In, kLength>, kInputs> packs{};
#pragma unroll
  for (std::size_t i = kInputs; i > 0; --i) {
    if (std::is_same_v<F, functor::Where> && i == 1) {
      packs[0] = convert_all<In>(load_pack<bool, kLength>(job, i, offsets[i]));
    } else {
      packs[i - 1] = load_pack<In, kLength>(job, i, offsets[i]);
    }
  }
  Pack<Out, kLength> results{};
#pragma unroll
  for (std::size_t k = 0; k < kLength; ++k) {
    std::array<T, kInputs> values{};
#pragma unroll
    for (std::size_t i = 1; i <= kInputs; ++i) {
      const auto& items = packs[i - 1].items;
      const T one = job.operands[i].data != nullptr ? convert<T>(items[0]) : job.numbers[i].as<T>();
      values[i - 1] = job.walk.inner_step(i) != 0 ? convert<T>(items[k]) : one;
    }
    results.items[k] = convert<Out>(apply(function, values));
  }
  *typed<Pack<Out, kLength>>(job.operands[0].data + offsets[0]) = results;
}

template <typename F, typename In, typename Out>
void start_packs(const MapJob& job, cudaStream_t stream) {
  if constexpr (has_packed_kernel(kDtypeOf<In>, kDtypeOf<Out>, std::is_same_v<F, functor::Copy>,
                                  functor::kIsTest<F>) &&
                functor::kArity<F, Computed<In>> != 0) {
    start(map_packs<F, In, Out>, job.walk.count(), stream, job, job.function.as<F>());
  } else {
    fail("there is no kernel for packs of these dtypes");
  }
}

template <typename F>
void start_map(const MapJob& job, cudaStream_t stream) {
  if (!job.packed) {
    visit_computed(job.compute, [&]<typename T>() {
      if constexpr (functor::kArity<F, T> != 0) {
        start(map_elements<F, T>, job.walk.count(), stream, job, job.function.as<F>());
      } else {
        fail("there is no kernel for integers");
      }
    });
    return;
  }
  visit_stored(*job.packed, [&]<typename In>() {
    if constexpr (std::is_same_v<F, functor::Copy>) {
      visit_stored(job.operands[0].dtype,
                   [&]<typename Out>() { start_packs<F, In, Out>(job, stream); });
    } else {
      start_packs<F, In, std::conditional_t<functor::kIsTest<F>, bool, In>>(job, stream);
    }
  });
}

template <typename F>
__global__ void tabulate(const SeriesJob job, F function) {
  if constexpr (requires { function.counter; }) {
    if (job.counter != nullptr) {
      function.counter = static_cast<std::uint64_t>(*job.counter);
    }
  }
  if (const auto index = thread_number(); index < job.count) {
    store(job.out, index, function(index));
  }
}

}  // namespace

void run(const MapJob& job, cudaStream_t stream) {
  functor::All::visit(job.function.index, [&]<typename F>() { start_map<F>(job, stream); });
}

void run(const SeriesJob& job, cudaStream_t stream) {
  series::All::visit(job.function.index, [&]<typename F>() {
    start(tabulate<F>, job.count, stream, job, job.function.as<F>());
  });
}

}  // namespace wick::cuda
