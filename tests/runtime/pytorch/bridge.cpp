// Boxed calls for compare.py, which loads this beside PyTorch. Tensors cross by DLPack.

#include <wick/wick.h>

namespace {

using wick::IValue;
using wick::Tensor;

struct State {
  wick::Stack stack;
  std::vector<Tensor> leaves;
  std::vector<Tensor> results;
  std::string error;
};

State& state() {
  static auto* const only = new State;  // its tensors must not be freed after Python has stopped
  return *only;
}

void collect(const IValue& value, std::vector<Tensor>& tensors) {
  if (value.kind() == IValue::Kind::List) {
    for (const auto& item : value.to_list()) {
      collect(item, tensors);
    }
  } else {
    tensors.push_back(value.kind() == IValue::Kind::Tensor ? value.to_tensor()
                                                           : wick::full({}, value.to_scalar()));
  }
}

template <typename Action>
const char* attempt(Action action) try {
  action();
  return nullptr;
} catch (const wick::Error& error) {
  return (state().error = error.what()).c_str();
}

}  // namespace

extern "C" {

void start(int threads) {
  wick::set_num_threads(threads);
  state() = {};
}

void push_none() { state().stack.emplace_back(); }
void push_bool(bool value) { state().stack.emplace_back(value); }
void push_int(std::int64_t value) { state().stack.emplace_back(value); }
void push_float(double value) { state().stack.emplace_back(value); }
void push_str(const char* text) { state().stack.emplace_back(text); }

void push_tensor(DLManagedTensor* managed, bool requires_grad) {
  state().stack.emplace_back(wick::from_dlpack(managed).requires_grad_(requires_grad));
  if (requires_grad) {
    state().leaves.push_back(state().stack.back().to_tensor());
  }
}

void make_list(int count) {
  auto& stack = state().stack;
  const IValue list(wick::Stack(stack.end() - count, stack.end()));
  stack.erase(stack.end() - count, stack.end());
  stack.push_back(list);
}

/// These three return an error's message, or null. This one leaves its results on the stack.
const char* apply(const char* name) {
  return attempt([&] { wick::operator_named(name).call_boxed(state().stack); });
}

const char* call(const char* name) {
  return attempt([&] {
    wick::operator_named(name).call_boxed(state().stack);
    collect(std::exchange(state().stack, {}), state().results);
  });
}

/// Adds to the results the gradient of each leaf, given that of the first result on the stack.
const char* backward() {
  return attempt([] {
    state().results.at(0).backward(state().stack.back().to_tensor());
    for (const auto& leaf : state().leaves) {
      state().results.push_back(leaf.grad().defined() ? leaf.grad() : wick::zeros_like(leaf));
    }
  });
}

/// Null after the last.
DLManagedTensor* result(std::size_t index) {
  return index < state().results.size() ? wick::to_dlpack(state().results[index]) : nullptr;
}

}  // extern "C"
