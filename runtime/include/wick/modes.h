// Autocast and functionalization: modes that change how every operator runs.
#pragma once

#include "wick/dispatch.h"

namespace wick {

/// While it lives, this thread's matrix products run in bfloat16, and its reductions and losses in
/// float32. Tensors of float64 and of integers are left alone. Guards nest.
class AutocastGuard {
 public:
  explicit AutocastGuard(bool is_enabled = true)
      : was_enabled_(is_dispatch_key_included(DispatchKey::Autocast)) {
    set_dispatch_key_included(DispatchKey::Autocast, is_enabled);
  }
  ~AutocastGuard() { set_dispatch_key_included(DispatchKey::Autocast, was_enabled_); }
  AutocastGuard(const AutocastGuard&) = delete;
  AutocastGuard(AutocastGuard&&) = delete;
  AutocastGuard& operator=(const AutocastGuard&) = delete;
  AutocastGuard& operator=(AutocastGuard&&) = delete;

 private:
  bool was_enabled_;
};

namespace autocast {

// Boxed kernels for any operator: `m.impl("mine", DispatchKey::Autocast, autocast::in_bfloat16)`.
WICK_API void in_bfloat16(const Operator& op, DispatchKeySet keys, Stack& stack);
WICK_API void in_float32(const Operator& op, DispatchKeySet keys, Stack& stack);

}  // namespace autocast

/// Made from a function or lambda that takes tensors, one by one or as a list, and returns a
/// tensor, or a vector or tuple of them.
class WICK_API TensorFunction {
 public:
  template <typename F>
    requires(!std::is_same_v<F, TensorFunction>)
  TensorFunction(F function) : call_(adapted(std::function(std::move(function)))) {}

  std::vector<Tensor> operator()(TensorList inputs) const { return call_(inputs); }

 private:
  using Erased = std::function<std::vector<Tensor>(TensorList)>;

  static void check_count(std::size_t taken, std::size_t given);
  static std::vector<Tensor> listed(Tensor one) { return {std::move(one)}; }
  static std::vector<Tensor> listed(std::vector<Tensor> all) { return all; }
  template <typename... T>
  static std::vector<Tensor> listed(const std::tuple<T...>& all) {
    return std::apply([](const auto&... each) { return std::vector<Tensor>{each...}; }, all);
  }

  template <typename R, typename... Args>
  static Erased adapted(std::function<R(Args...)> function) {
    return [function = std::move(function)](TensorList inputs) {
      auto own = inputs.vec();
      if constexpr ((std::is_same_v<std::remove_cvref_t<Args>, Tensor> && ...)) {
        check_count(sizeof...(Args), own.size());
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
          return listed(function(own[I]...));
        }(std::index_sequence_for<Args...>());
      } else {
        return listed(function(own));
      }
    };
  }

  Erased call_;
};

/// A function with the same results and effects, that runs only pure operators: none that writes to
/// an argument or returns a view. What `function` writes is stored when it returns.
WICK_API TensorFunction functionalize(TensorFunction function);

}  // namespace wick
