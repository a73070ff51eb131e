// Under functionalization a tensor is only a window, of sizes, strides and an offset, on a storage,
// and views are made as usual. But the storage's elements are a value that is never written to.
// Reading a window makes a new value from that one, and writing to a window replaces it.
#pragma once

#include "runtime/core/layout.h"

namespace wick::functional {

/// The elements of one storage. Its methods call pure operators, so the mode must be off.
class Contents {
 public:
  /// Of a backend that has no memory to write to. The storage is as large as `value`.
  static Contents of_value(const Tensor& value);
  /// Of real memory, as `first` shows it.
  static Contents of_memory(const Tensor& first);

  [[nodiscard]] Tensor read(const Tensor& view);
  /// `value` has the sizes and dtype of `view`.
  void write(const Tensor& view, const Tensor& value);

  [[nodiscard]] bool is_changed() const { return is_changed_; }
  /// What the real memory should now hold, and where.
  [[nodiscard]] const Tensor& value() const { return value_; }
  [[nodiscard]] const Tensor& memory() const { return memory_; }

 private:
  Contents(Tensor value, Window window, Tensor memory)
      : value_(std::move(value)), window_(std::move(window)), memory_(std::move(memory)) {}

  /// Where `view` is in `value_`, which is widened to the whole storage if it has to be.
  Window locate(const Tensor& view);

  Tensor value_;
  Window window_;  ///< where `value_` belongs in the storage
  Tensor memory_;
  bool is_changed_ = false;
};

}  // namespace wick::functional
