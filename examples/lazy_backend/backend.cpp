// The kernels: moving data, lowering, and falling back to the CPU.

#include <wick/schema.h>

#include "lowering.h"

namespace lazy {
namespace {

using wick::IValue;
using wick::Stack;

wick::DispatchKey key() {
  static const auto registered = wick::register_backend("lazy", wick::BackendKind::Functional);
  return registered;
}

Tensor tensor_for(const Value& value) {
  return wick::opaque_tensor(value->sizes, wick::dtype(value->dtype).device(device()), value);
}

std::vector<IValue> take_arguments(const wick::Operator& op, Stack& stack) {
  const auto first = stack.end() - std::ssize(op.schema().arguments);
  std::vector<IValue> arguments(first, stack.end());
  stack.erase(first, stack.end());
  return arguments;
}

void check_device(const Tensor& tensor) {
  if (tensor.device() != device() && (!tensor.device().is_cpu() || tensor.dim() != 0)) {
    throw wick::Error("cannot mix tensors on " + device().str() + " and " + tensor.device().str());
  }
}

void fall_back(const wick::Operator& op, wick::DispatchKeySet /*keys*/, Stack& stack) {
  count("cpu:" + op.name());
  const auto first = stack.size() - op.schema().arguments.size();
  for (auto i = first; i < stack.size(); ++i) {
    stack[i] = stack[i].kind() == IValue::Kind::Device
                   ? wick::kCPU
                   : wick::map_tensors(stack[i], [](const Tensor& tensor) {
                       check_device(tensor);
                       return tensor.device().is_cpu()
                                  ? tensor
                                  : evaluate(value_of(tensor)).clone();  // which is dense
                     });
  }
  op.call_boxed(stack);
  for (auto i = first; i < stack.size(); ++i) {
    stack[i] = wick::map_tensors(
        stack[i], [](const Tensor& result) { return tensor_for(from_data(result)); });
  }
}

void lower(const wick::Operator& op, wick::DispatchKeySet keys, Stack& stack) {
  const auto arguments = take_arguments(op, stack);
  if (const auto value = lowerings().at(op.name())(arguments)) {
    count(op.name());
    stack.emplace_back(tensor_for(value));
  } else {
    stack.insert(stack.end(), arguments.begin(), arguments.end());
    fall_back(op, keys, stack);
  }
}

using Dtype = std::optional<wick::ScalarType>;
using Where = std::optional<wick::Device>;

Tensor empty(wick::IntArrayRef sizes, Dtype dtype, std::optional<wick::Layout> /*layout*/,
             Where /*device*/, std::optional<bool> /*pin*/,
             std::optional<wick::MemoryFormat> /*format*/) {
  return tensor_for(from_data(wick::zeros({}, dtype.value_or(wick::kFloat)).expand(sizes)));
}

/// To the device, from it, or on it.
Tensor to_copy(const Tensor& self, Dtype dtype, std::optional<wick::Layout> /*layout*/, Where where,
               std::optional<bool> /*pin*/, bool /*non_blocking*/,
               std::optional<wick::MemoryFormat> /*format*/) {
  const auto copy = (self.device() == device() ? evaluate(value_of(self)) : self)
                        .to(wick::kCPU, dtype.value_or(self.dtype()), false, true);
  return where.value_or(self.device()) == device() ? tensor_for(from_data(copy))
                                                   : copy.to(where.value_or(self.device()));
}

/// As an operator, so that it is given the tensor's value and not a view of it.
std::tuple<std::string, std::vector<Tensor>> module(const Tensor& self) {
  const auto made = module_for(value_of(self));
  return {made.stablehlo, made.arguments};
}

}  // namespace

wick::Device device() { return wick::Device(key()); }

Value value_of(const Tensor& tensor) {
  check_device(tensor);
  return tensor.device().is_cpu() ? from_data(tensor.clone())
                                  : std::static_pointer_cast<Node>(wick::payload_of(tensor));
}

Module module_of(const Tensor& tensor) {
  const wick::NoGradGuard no_grad;
  const auto [text, arguments] =
      wick::operator_named("lazy::module").typed<decltype(module)>().call(tensor);
  Module made{.stablehlo = text, .arguments = {}};
  for (const auto& argument : arguments) {
    made.arguments.push_back(argument.clone());
  }
  return made;
}

WICK_LIBRARY(lazy, m) {
  m.def("module(Tensor self) -> (str, Tensor[])").impl("module", key(), module);
}

WICK_LIBRARY_IMPL(aten, key(), m) {
  m.impl("empty.memory_format", empty).impl("_to_copy", to_copy).fallback(fall_back);
  for (const auto& entry : lowerings()) {
    m.impl(entry.first, lower);
  }
}

}  // namespace lazy
