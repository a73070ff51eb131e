#pragma once

#include <atomic>
#include <functional>
#include <tuple>
#include <utility>

#include "wick/keys.h"

namespace wick {

class Tensor;
using TensorList = ArrayRef<Tensor>;

namespace detail {
template <typename T>
concept NumberType = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
}  // namespace detail

namespace indexing {

// NOLINTBEGIN(readability-identifier-naming): as in Python
inline constexpr auto None = std::nullopt;
inline constexpr struct EllipsisType {
} Ellipsis;
// NOLINTEND(readability-identifier-naming)

/// Python's `start:stop:step`.
struct Slice {
  Slice(std::optional<std::int64_t> from = None, std::optional<std::int64_t> to = None,
        std::optional<std::int64_t> by = None)
      : start(from), stop(to), step(by.value_or(1)) {}

  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step;
};

/// What goes between two commas in Python's brackets.
struct TensorIndex {
  enum class Kind : std::uint8_t { Integer, Range, NewDim, Rest };

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  TensorIndex(T place) : kind(Kind::Integer), slice(place) {}
  TensorIndex(Slice range) : kind(Kind::Range), slice(range) {}
  TensorIndex(std::nullopt_t /*none*/) : kind(Kind::NewDim) {}
  TensorIndex(EllipsisType /*ellipsis*/) : kind(Kind::Rest) {}

  Kind kind;
  Slice slice;
};

}  // namespace indexing

/// Unchecked, quick access to the elements of a CPU tensor that outlives it: `rows[i][j]`.
template <typename T, std::size_t N>
class TensorAccessor {
 public:
  TensorAccessor(T* data, const std::int64_t* sizes, const std::int64_t* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  [[nodiscard]] std::int64_t size(std::int64_t dim) const { return sizes_[dim]; }
  decltype(auto) operator[](std::int64_t index) const {
    if constexpr (N == 1) {
      return data_[index * *strides_];
    } else {
      return TensorAccessor<T, N - 1>(data_ + (index * *strides_), sizes_ + 1, strides_ + 1);
    }
  }

 private:
  T* data_;
  const std::int64_t* sizes_;
  const std::int64_t* strides_;
};

namespace detail {

struct Counted {
  std::atomic<std::int32_t> references = 1;
};

struct Storage;
struct TensorImpl;
WICK_API void destroy(Storage* storage) noexcept;
WICK_API void destroy(TensorImpl* impl) noexcept;

/// A step of the backward pass; see runtime/autograd/node.h.
struct GraphNode : Counted {};
WICK_API void destroy(GraphNode* node) noexcept;

/// A counted reference. The constructor takes over the count that a new object starts with.
template <typename T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* fresh) : pointer_(fresh) {}
  Ref(const Ref& other) : pointer_(other.pointer_) {
    if (pointer_ != nullptr) {
      pointer_->references.fetch_add(1, std::memory_order_relaxed);
    }
  }
  Ref(Ref&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Ref& operator=(const Ref& other) {  // NOLINT(bugprone-unhandled-self-assignment): it copies first
    *this = Ref(other);
    return *this;
  }
  Ref& operator=(Ref&& other) noexcept {
    const Ref old(std::exchange(pointer_, std::exchange(other.pointer_, nullptr)));
    return *this;
  }
  ~Ref() {
    // The only owner need not pay for an atomic write.
    if (pointer_ != nullptr &&
        (is_unique() || pointer_->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
      destroy(pointer_);
    }
  }

  [[nodiscard]] bool is_unique() const {
    return pointer_->references.load(std::memory_order_acquire) == 1;
  }
  [[nodiscard]] T* get() const { return pointer_; }
  T* operator->() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }

 private:
  T* pointer_ = nullptr;
};

struct Storage : Counted {
  std::atomic<std::uint32_t> version = 0;  ///< counts writes
  bool is_foreign = false;                 ///< the runtime did not allocate the memory
  char* data = nullptr;
  std::int64_t bytes = 0;
  std::function<void(void*)> deleter;
  std::shared_ptr<void> payload;  ///< of an opaque or a quantized tensor
};

struct TensorImpl : Counted {
  DispatchKeySet keys;
  Ref<Storage> storage;
  Dims sizes;
  Dims strides;
  std::int64_t offset = 0;
  std::int64_t numel = 1;
  ScalarType dtype = kFloat;
  Device device = kCPU;
  bool is_contiguous = true;
  bool is_wrapped_number = false;  ///< it stands for a Scalar, and yields in type promotion

  std::uint32_t output = 0;        ///< which of its node's outputs it is
  Ref<GraphNode> node;             ///< if it requires a gradient
  Ref<TensorImpl> base;            ///< of a view
  std::uint64_t base_history = 0;  ///< names the node that `base` had when `node` was made
};

[[noreturn]] WICK_API void throw_undefined();

inline constexpr std::int64_t kNumel = -1;
inline constexpr std::int64_t kAllSizes = -2;
WICK_API void note_size(const Tensor& tensor, std::int64_t dim);
WICK_API void note_pointer(const Tensor& tensor);

}  // namespace detail

/// A reference to a strided array. Copies, and views, share its elements; `const` protects only
/// the reference.
class WICK_API Tensor {
 public:
  /// Undefined: any use but `defined()` throws.
  Tensor() = default;
  explicit Tensor(detail::Ref<detail::TensorImpl> impl) : impl_(std::move(impl)) {}

  [[nodiscard]] bool defined() const { return static_cast<bool>(impl_); }
  [[nodiscard]] bool is_same(const Tensor& other) const { return impl_.get() == other.impl_.get(); }
  [[nodiscard]] bool is_alias_of(const Tensor& other) const {
    return impl().storage.get() == other.impl().storage.get();
  }

  [[nodiscard]] std::int64_t dim() const { return static_cast<std::int64_t>(impl().sizes.size()); }
  [[nodiscard]] std::int64_t numel() const { return read_size(detail::kNumel).numel; }
  [[nodiscard]] IntArrayRef sizes() const { return read_size(detail::kAllSizes).sizes; }
  /// In elements.
  [[nodiscard]] IntArrayRef strides() const { return impl().strides; }
  /// A negative `dim` counts from the end.
  [[nodiscard]] std::int64_t size(std::int64_t dim) const;
  [[nodiscard]] std::int64_t stride(std::int64_t dim) const;
  [[nodiscard]] std::int64_t storage_offset() const { return impl().offset; }
  [[nodiscard]] bool is_contiguous() const { return impl().is_contiguous; }

  [[nodiscard]] ScalarType dtype() const { return impl().dtype; }
  [[nodiscard]] ScalarType scalar_type() const { return dtype(); }
  [[nodiscard]] std::int64_t element_size() const { return wick::element_size(dtype()); }
  [[nodiscard]] bool is_floating_point() const { return wick::is_floating_point(dtype()); }
  [[nodiscard]] bool is_quantized() const { return wick::is_quantized(dtype()); }
  [[nodiscard]] Device device() const { return impl().device; }
  [[nodiscard]] TensorOptions options() const { return TensorOptions(dtype()).device(device()); }
  [[nodiscard]] DispatchKeySet key_set() const {
    const auto& self = impl();
    return self.base && self.base->node ? self.keys | DispatchKey::Autograd : self.keys;
  }

  /// The first element. A kernel that writes through it calls `bump_version`.
  [[nodiscard]] void* data_ptr() const {
    if (detail::is_recording()) [[unlikely]] {
      detail::note_pointer(*this);
    }
    return impl().storage->data + (impl().offset * element_size());
  }
  /// Throws unless the tensor holds `T`.
  template <typename T>
  [[nodiscard]] T* data_ptr() const {
    check_dtype(scalar_type_of<std::remove_const_t<T>>());
    return static_cast<T*>(data_ptr());
  }
  /// One element of a CPU tensor, with the indices checked: `x.at<float>({1, -1}) = 2`.
  template <typename T>
  [[nodiscard]] T& at(IntArrayRef index) const {
    return data_ptr<T>()[offset_of(index)];
  }
  /// Throws unless this is a CPU tensor of `T` with `N` dimensions.
  template <typename T, std::size_t N>
  [[nodiscard]] TensorAccessor<T, N> accessor() const& {
    check_readable(N);
    return {data_ptr<T>(), impl().sizes.begin(), impl().strides.begin()};
  }
  template <typename T, std::size_t N>
  TensorAccessor<T, N> accessor() && = delete;
  /// The value of a tensor that has one element.
  [[nodiscard]] Scalar item() const;
  template <typename T>
  [[nodiscard]] T item() const {
    return item().to<T>();
  }

  /// Tells autograd that the elements have changed.
  void bump_version() const { impl().storage->version.fetch_add(1, std::memory_order_relaxed); }

  /// A view of one row. Write to it with `copy_` or `fill_`.
  Tensor operator[](std::int64_t index) const { return select(0, index); }

  /// A view, as Python's `x[1, None, ..., :5]` is `x.index({1, None, Ellipsis, Slice(None, 5)})`.
  [[nodiscard]] Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  // NOLINTBEGIN(modernize-use-nodiscard)
  const Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& value) const;
  const Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value) const;
  // NOLINTEND(modernize-use-nodiscard)

  [[nodiscard]] Tensor cpu() const { return to(kCPU); }
  [[nodiscard]] Tensor cuda() const { return is_cuda() ? *this : to(kCUDA); }
  [[nodiscard]] bool is_cuda() const { return device().backend() == DispatchKey::CUDA; }
  /// In main memory that a GPU can copy to and from while the thread goes on.
  [[nodiscard]] Tensor pin_memory() const;
  [[nodiscard]] bool is_pinned() const;

  [[nodiscard]] bool requires_grad() const { return key_set().has(DispatchKey::Autograd); }
  [[nodiscard]] bool is_leaf() const;
  // NOLINTBEGIN(modernize-use-nodiscard)
  const Tensor& requires_grad_(bool is_required = true) const;
  const Tensor& set_requires_grad(bool is_required) const { return requires_grad_(is_required); }
  // NOLINTEND(modernize-use-nodiscard)
  /// What `backward` has accumulated in a leaf. Undefined at first.
  [[nodiscard]] Tensor grad() const;
  void set_grad(const Tensor& gradient) const;
  /// `gradient` may be left out for a tensor with one element.
  void backward(const Tensor& gradient = {}, bool retain_graph = false) const;

#include "wick/generated/methods.inc"

  [[nodiscard]] detail::TensorImpl& impl() const {
    if (!impl_) [[unlikely]] {
      detail::throw_undefined();
    }
    return *impl_.get();
  }
  [[nodiscard]] const detail::Ref<detail::TensorImpl>& impl_ref() const { return impl_; }

 private:
  [[nodiscard]] const detail::TensorImpl& read_size(std::int64_t dim) const {
    if (detail::is_recording()) [[unlikely]] {
      detail::note_size(*this, dim);
    }
    return impl();
  }
  void check_dtype(ScalarType wanted) const;
  void check_readable(std::size_t rank) const;
  [[nodiscard]] std::int64_t offset_of(IntArrayRef index) const;

  detail::Ref<detail::TensorImpl> impl_;
};

/// A tensor over memory that you own; float32 unless `options` say otherwise. `deleter` is called
/// when the last view of it goes. Empty `strides` mean contiguous.
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                          std::function<void(void*)> deleter, TensorOptions options = {});
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        TensorOptions options = {}) {
  return from_blob(data, sizes, strides, nullptr, options);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {}) {
  return from_blob(data, sizes, {}, nullptr, options);
}

/// For backends: a tensor whose elements only `payload` knows.
WICK_API Tensor opaque_tensor(IntArrayRef sizes, TensorOptions options,
                              std::shared_ptr<void> payload);
WICK_API const std::shared_ptr<void>& payload_of(const Tensor& tensor);

/// A vector of these values: `wick::tensor({1, 2.5})`. By default it is bool, int64 or float32.
WICK_API Tensor tensor(ScalarList values, TensorOptions options = {});

/// The dtype of an arithmetic operator's result, by PyTorch's rules.
WICK_API ScalarType result_type(const Tensor& a, const Tensor& b);

/// As Python prints it, with the middle of a large tensor left out.
WICK_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace wick
