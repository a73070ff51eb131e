// The list types that operators take.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace wick {

/// Elements that something else owns. Unlike std::span it can be written `{2, 3}` or just `2` in a
/// call, so do not keep one past that call.
template <typename T>
class ArrayRef {
 public:
  using value_type = T;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T* data, std::size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T& one) : data_(&one), size_(1) {}
  constexpr ArrayRef(const std::initializer_list<T>& items)
      : ArrayRef(items.begin(), items.size()) {}
  ArrayRef(const std::vector<T>& items) : ArrayRef(items.data(), items.size()) {}
  template <std::size_t N>
  constexpr ArrayRef(const std::array<T, N>& items) : ArrayRef(items.data(), N) {}

  [[nodiscard]] constexpr const T* data() const { return data_; }
  [[nodiscard]] constexpr const T* begin() const { return data_; }
  [[nodiscard]] constexpr const T* end() const { return data_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const T& front() const { return data_[0]; }
  [[nodiscard]] constexpr const T& back() const { return data_[size_ - 1]; }
  template <typename Index>
  constexpr const T& operator[](Index index) const {
    return data_[index];
  }

  /// `count` elements from `first` on.
  [[nodiscard]] constexpr ArrayRef slice(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }
  [[nodiscard]] std::vector<T> vec() const { return {begin(), end()}; }

  friend constexpr bool operator==(ArrayRef a, ArrayRef b) {
    bool is_equal = a.size_ == b.size_;
    for (std::size_t i = 0; is_equal && i < a.size_; ++i) {
      is_equal = a[i] == b[i];
    }
    return is_equal;
  }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

using IntArrayRef = ArrayRef<std::int64_t>;

/// An `int[]?`. `{}` is None.
class OptionalIntArrayRef : public std::optional<IntArrayRef> {
 public:
  constexpr OptionalIntArrayRef() = default;
  constexpr OptionalIntArrayRef(std::nullopt_t /*none*/) {}
  constexpr OptionalIntArrayRef(IntArrayRef items) : optional(items) {}
  constexpr OptionalIntArrayRef(const std::int64_t& one) : optional(IntArrayRef(one)) {}
  constexpr OptionalIntArrayRef(const std::initializer_list<std::int64_t>& items)
      : optional(IntArrayRef(items)) {}
  OptionalIntArrayRef(const std::vector<std::int64_t>& items) : optional(IntArrayRef(items)) {}
};

namespace detail {

/// Sizes or strides. The usual few need no allocation.
class Dims {
 public:
  Dims() = default;
  explicit Dims(std::size_t size, std::int64_t value = 0) : size_(size) {
    few_.fill(value);
    if (size > kFew) {
      many_.assign(size, value);
    }
  }
  Dims(IntArrayRef items) : Dims(items.size()) {
    for (std::size_t i = 0; i < size_; ++i) {
      (*this)[i] = items[i];
    }
  }

  operator IntArrayRef() const { return {begin(), size_}; }
  operator OptionalIntArrayRef() const { return IntArrayRef(*this); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::int64_t* begin() { return size_ > kFew ? many_.data() : few_.data(); }
  [[nodiscard]] const std::int64_t* begin() const {
    return size_ > kFew ? many_.data() : few_.data();
  }
  [[nodiscard]] std::int64_t* end() { return begin() + size_; }
  [[nodiscard]] const std::int64_t* end() const { return begin() + size_; }
  template <typename Index>
  std::int64_t& operator[](Index index) {
    return begin()[index];
  }
  template <typename Index>
  std::int64_t operator[](Index index) const {
    return begin()[index];
  }

  void push_back(std::int64_t value) {
    if (size_ == kFew) {
      many_.assign(few_.begin(), few_.end());
    }
    if (size_ >= kFew) {
      many_.push_back(value);
    } else {
      few_[size_] = value;
    }
    ++size_;
  }

 private:
  static constexpr std::size_t kFew = 5;
  std::size_t size_ = 0;
  std::array<std::int64_t, kFew> few_{};
  std::vector<std::int64_t> many_;
};

}  // namespace detail
}  // namespace wick
