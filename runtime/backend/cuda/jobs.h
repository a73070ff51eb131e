// The work that the runtime gives to the CUDA library, as plain data. The runtime has checked it,
// and none of it is empty. Tensors are contiguous unless a Walk comes with them.
#pragma once

#include <cstring>

#include "runtime/backend/cuda/shapes.h"
#include "runtime/backend/cuda/walk.h"
#include "runtime/ops/combine.h"
#include "runtime/ops/sliding.h"

namespace wick::cuda {

/// In the GPU's memory.
struct Elements {
  char* data = nullptr;
  ScalarType dtype = kFloat;
};

/// A functor of one of the lists in ops/functors.h and ops/series.h.
struct Erased {
  template <typename List, typename F>
  static Erased of(const F& function) {
    static_assert(sizeof(F) <= sizeof(state) && std::is_trivially_copyable_v<F>);
    Erased erased{.index = List::template index_of<F>()};
    if constexpr (!std::is_empty_v<F>) {
      std::memcpy(erased.state.data(), &function, sizeof(F));
    }
    return erased;
  }

  template <typename F>
  [[nodiscard]] F as() const {
    F function{};
    std::memcpy(static_cast<void*>(&function), state.data(), sizeof(F));
    return function;
  }

  std::size_t index = 0;
  std::array<std::byte, 32> state{};
};

/// Between any two kinds of memory.
struct TransferJob {
  void* to = nullptr;
  const void* from = nullptr;
  std::int64_t bytes = 0;
};

/// Sets operand 0 to a function of the others. The walk counts in bytes.
struct MapJob {
  Erased function;
  ScalarType compute = kFloat;
  /// If set, the inputs hold this type, but for the bools that `Where` takes first, and each step
  /// of the walk is an aligned pack of elements. An input whose inner step is 0 gives one element
  /// for the whole pack.
  std::optional<ScalarType> packed = {};
  Walk walk = {};
  std::array<Elements, 4> operands{};
  std::array<Number, 4> numbers{};  ///< for the inputs that have no data
};

/// Whether packs of `in` are mapped to packs of `out`. Those of `Copy` also change their type.
constexpr bool has_packed_kernel(ScalarType in, ScalarType out, bool is_copy, bool is_test) {
  if (is_copy) {
    return in == out || (compute_type(in) == kFloat && out == kFloat) ||
           (in == kFloat && compute_type(out) == kFloat);
  }
  return element_size(in) > 1 && in != kShort && out == (is_test ? kBool : in);
}

constexpr std::int64_t pack_length(ScalarType in, ScalarType out) {
  return kPackBytes / std::max(element_size(in), element_size(out));
}

struct SeriesJob {
  Erased function;
  Elements out;  ///< of a compute type
  std::int64_t count = 0;
  const std::int64_t* counter = nullptr;  ///< if given, it replaces a random series' own
};

/// Gives one result for each piece.
struct ReduceJob {
  enum class Kind : std::uint8_t {
    Sum,
    Greatest,
    Least,
    Offsets,  ///< the sum of x - first, where that is the line's first element
    Squares,  ///< the sum of the squares of x - first - mean_offset
  };

  Kind kind = Kind::Sum;
  Teams teams;
  Elements in;
  Elements out;
  std::int64_t* out_places = nullptr;       ///< where along its line each extreme first is
  const std::int64_t* in_places = nullptr;  ///< what an earlier pass found for each of `in`
  const double* mean_offsets = nullptr;     ///< for `Squares`: one for each line
  double divisor = 1;                       ///< of a sum of floats
};

/// Running sums. A team has at most a warp.
struct ScanJob {
  Teams teams;
  Elements in;
  Elements out;
  /// Up to the end of each piece, in float64 or int64; null if there is one piece.
  const void* totals = nullptr;
};

struct SoftmaxJob {
  Teams teams;
  Elements in;
  Elements out;
  bool is_log = false;
};

struct LayerNormJob {
  Teams teams;
  Elements in;
  Elements out;
  // These four are of the compute type.
  const void* weight = nullptr;
  const void* bias = nullptr;
  void* means = nullptr;
  void* scales = nullptr;
  double eps = 0;
};

/// A kernel cannot throw, so it leaves this in pinned memory for the next wait to find.
struct IndexFault {
  std::int64_t place = 0;
  std::int64_t dim = 0;
  std::int64_t size = 0;
  std::int32_t is_set = 0;
};

/// The walk, in bytes, is over `listed`, `index`, and `indexed` without its dimension `dim`.
struct IndexJob {
  /// If set, `listed` goes into `indexed`, in a compute type. Otherwise it is copied from there.
  std::optional<Combine> combine = {};
  Walk walk;
  Elements listed;
  const char* index = nullptr;
  char* indexed = nullptr;
  std::int64_t dim = 0;
  std::int64_t size = 0;
  std::int64_t step = 0;
  std::int64_t unit = 0;  ///< the bytes that a thread copies, which may be several elements
  IndexFault* fault = nullptr;
};

/// Sorts rows, and keeps the first `kept` of each.
struct SortJob {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  std::int64_t kept = 0;
  bool is_descending = false;
  Elements in;
  char* values = nullptr;
  std::int64_t* indices = nullptr;
  std::array<std::uint64_t*, 2> keys{};  ///< each with room for all the elements
  std::array<std::int64_t*, 2> places{};
  void* space = nullptr;
  std::int64_t space_bytes = 0;
};

/// Copies the `rows` of each part into those of `out`. Widths are in units of `unit` bytes.
struct JoinJob {
  struct Part {
    const char* data = nullptr;
    std::int64_t width = 0;
    std::int64_t start = 0;  ///< in a row of `out`
  };

  char* out = nullptr;
  std::int64_t rows = 0;
  std::int64_t width = 0;
  std::int64_t unit = 1;
  std::size_t count = 0;
  std::array<Part, 32> parts{};
};

/// For each of `batches`, `out = alpha * a * b + beta * out`, where a beta of 0 hides a NaN.
struct ProductJob {
  /// Row-major, or column-major if it is transposed. `leading` is the other stride.
  struct Matrix {
    const char* data = nullptr;
    bool is_transposed = false;
    std::int64_t leading = 0;
    std::int64_t batch_stride = 0;
  };

  std::int64_t batches = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  Matrix a;
  Matrix b;
  Elements out;
  Number alpha;
  Number beta;
  void* space = nullptr;
  std::int64_t space_bytes = 0;
};

struct WindowJob {
  enum class Kind : std::uint8_t { Unfold, Fold, Pool };

  Kind kind = Kind::Unfold;
  std::int64_t planes = 0;
  Sliding down;
  Sliding across;
  Elements in;
  Elements out;
  std::int64_t* places = nullptr;  ///< of what pooling picks
};

/// All that an LSTM's cell does after its matrix products. The gates are [rows, 4 * width].
struct LstmJob {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  Elements input_gates;
  const char* hidden_gates = nullptr;
  const char* cell = nullptr;
  /// The gradients of the new hidden and cell states; null in the forward pass.
  std::array<const char*, 2> gradients{};
  /// The new hidden and cell states; or the gradients of the gates and of `cell`.
  std::array<char*, 2> results{};
};

/// Runs what `Driver::end_capture` gave.
struct ReplayJob {
  void* graph = nullptr;
};

using Jobs = TypeList<TransferJob, ReplayJob, MapJob, SeriesJob, ReduceJob, ScanJob, SoftmaxJob,
                      LayerNormJob, IndexJob, SortJob, JoinJob, ProductJob, WindowJob, LstmJob>;

}  // namespace wick::cuda
