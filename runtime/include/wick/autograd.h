// Reverse-mode gradients.
#pragma once

#include "wick/tensor.h"

namespace wick {

/// Whether this thread records operators for the backward pass.
inline bool is_grad_enabled() { return !detail::local_keys.excluded.has(DispatchKey::Autograd); }

/// Turns recording on or off for this thread while it lives.
class AutoGradMode {
 public:
  explicit AutoGradMode(bool is_enabled) : was_enabled_(is_grad_enabled()) {
    set_dispatch_key_excluded(DispatchKey::Autograd, !is_enabled);
  }
  ~AutoGradMode() { set_dispatch_key_excluded(DispatchKey::Autograd, !was_enabled_); }
  AutoGradMode(const AutoGradMode&) = delete;
  AutoGradMode(AutoGradMode&&) = delete;
  AutoGradMode& operator=(const AutoGradMode&) = delete;
  AutoGradMode& operator=(AutoGradMode&&) = delete;

 private:
  bool was_enabled_;
};

struct NoGradGuard : AutoGradMode {
  NoGradGuard() : AutoGradMode(false) {}
};

/// Without recording, a call already skips autograd altogether. So this is the same as NoGradGuard,
/// and the tensors made under it may be used anywhere.
struct InferenceMode : AutoGradMode {
  explicit InferenceMode(bool is_enabled = true) : AutoGradMode(!is_enabled) {}
};

namespace autograd {

/// Adds to the `grad()` of each leaf that `tensors` depend on. `gradients` may be left out for
/// tensors with one element. Unless the graph is retained, what it saved is freed.
WICK_API void backward(TensorList tensors, TensorList gradients = {}, bool retain_graph = false);

/// Returns the gradients of `inputs`, and adds to no `grad()`. With `allow_unused`, that of an
/// input which the outputs do not depend on is undefined and not an error.
WICK_API std::vector<Tensor> grad(TensorList outputs, TensorList inputs, TensorList gradients = {},
                                  bool retain_graph = false, bool allow_unused = false);

/// A tensor that is kept for the backward pass.
class WICK_API SavedTensor {
 public:
  SavedTensor() = default;
  explicit SavedTensor(const Tensor& tensor);

  /// Throws if the tensor has been written to since it was saved.
  [[nodiscard]] const Tensor& get() const;

 private:
  Tensor tensor_;
  std::uint32_t version_ = 0;
};

/// Takes a gradient for each output, and returns one for each input, which may be undefined.
using Backward = std::function<std::vector<Tensor>(TensorList gradients)>;

/// Makes `outputs`, which you computed from `inputs` under a NoGradGuard, differentiable by
/// `backward`. Use the tensors that this returns.
WICK_API std::vector<Tensor> custom_function(std::string name, TensorList inputs,
                                             TensorList outputs, Backward backward);

}  // namespace autograd
}  // namespace wick
