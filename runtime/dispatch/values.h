// What boxed kernels do with the values on a stack.
#pragma once

#include <span>

#include "wick/dispatch.h"

namespace wick {

/// Throws if the stack has too few.
std::span<IValue> arguments_on(Stack& stack, const Operator& op);
std::span<IValue> results_on(Stack& stack, const Operator& op);

DispatchKeySet keys_of(std::span<const IValue> values);

inline bool holds_tensor(const IValue& value) {
  return value.kind() == IValue::Kind::Tensor && value.to_tensor().defined();
}

/// Calls `visit` with `value` or, if it is a list, with what it holds at any depth.
template <typename Visit>
void for_each_leaf(const IValue& value, const Visit& visit) {
  if (value.kind() != IValue::Kind::List) {
    visit(value);
    return;
  }
  for (const auto& item : value.to_list()) {
    for_each_leaf(item, visit);
  }
}

template <typename Visit>
void for_each_tensor(const IValue& value, const Visit& visit) {
  for_each_leaf(value, [&](const IValue& leaf) {
    if (holds_tensor(leaf)) {
      visit(leaf.to_tensor());
    }
  });
}

}  // namespace wick
