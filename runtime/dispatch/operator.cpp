#include "runtime/core/check.h"
#include "runtime/dispatch/registry.h"
#include "runtime/dispatch/values.h"

namespace wick {
namespace {

using detail::Registry;

struct ToBoxed {
  IValue operator()(schema::Value::None /*none*/) const { return {}; }
  IValue operator()(schema::Value::Imaginary /*number*/) const {
    fail("the runtime has no complex numbers");
  }
  IValue operator()(const schema::Value::Device& device) const { return Device(device.name); }
  IValue operator()(const schema::Value::List& items) const {
    std::vector<IValue> boxed;
    boxed.reserve(items.size());
    for (const auto& item : items) {
      boxed.push_back(std::visit(*this, item.data));
    }
    return boxed;
  }
  IValue operator()(const auto& plain) const { return plain; }
};

std::span<IValue> last_of(Stack& stack, std::size_t count, const Operator& op) {
  require(stack.size() >= count, op.name(), ": needs ", count, " values, but the stack has ",
          stack.size());
  return std::span(stack).last(count);
}

}  // namespace

std::span<IValue> arguments_on(Stack& stack, const Operator& op) {
  return last_of(stack, op.schema().arguments.size(), op);
}
std::span<IValue> results_on(Stack& stack, const Operator& op) {
  return last_of(stack, op.schema().returns.size(), op);
}

DispatchKeySet keys_of(std::span<const IValue> values) {
  DispatchKeySet keys;
  for (const auto& value : values) {
    if (value.kind() == IValue::Kind::Tensor) {
      keys = keys | detail::keys_of(value.to_tensor());
    } else if (value.kind() == IValue::Kind::Device) {
      keys = keys | detail::keys_of(value.to_device());
    } else if (value.kind() == IValue::Kind::List) {
      keys = keys | keys_of(value.to_list());
    }
  }
  return keys;
}

const schema::Schema& Operator::schema() const {
  const auto* known = schema_.load(std::memory_order_acquire);
  return known != nullptr ? *known : Registry::instance().schema_of(*this);
}

void Operator::check_signature(const std::string& given) const {
  if (given != detail::signature_of(schema())) {
    fail(name_, ": cannot be called as ", given, ", since its schema is ",
         to_string(schema(), schema::Style::Source));
  }
}

void Operator::call_boxed(Stack& stack) const {
  const auto arguments = arguments_on(stack, *this);
  if (!detail::is_watched()) {
    redispatch_boxed(dispatch_keys(keys_of(arguments)), stack);
    return;
  }
  detail::Observation observation;
  if (observation.needs_inputs()) {
    observation.inputs.assign(arguments.begin(), arguments.end());
  }
  observation.start(name_, this);
  redispatch_boxed(dispatch_keys(keys_of(arguments)), stack);
}

void Operator::redispatch_boxed(DispatchKeySet keys, Stack& stack) const {
  const auto expected = stack.size() - arguments_on(stack, *this).size() + schema().returns.size();
  try {
    const auto& kernel = look_up(keys);
    kernel.boxed(kernel, *this, keys, stack);
    require(stack.size() == expected, "its boxed kernel left ", stack.size(),
            " values on the stack, not ", expected);
  } catch (Error& error) {
    error.set_operator(name_);
    throw;
  }
}

std::optional<IValue> Operator::default_value(std::size_t index) const {
  const auto& value = schema().arguments.at(index).default_value;
  if (!value) {
    return std::nullopt;
  }
  return std::make_optional(std::visit(ToBoxed(), value->data));
}

std::string Operator::dispatch_table() const { return Registry::instance().table_of(*this); }

const Operator* find_operator(std::string_view name) { return Registry::instance().find(name); }

const Operator& operator_named(std::string_view name) {
  if (const auto* found = find_operator(name)) {
    return *found;
  }
  Registry::instance().check_selected(name);
  const auto base = [](std::string_view full) { return full.substr(0, full.find('.')); };
  std::string others;
  for (const auto* op : all_operators()) {
    if (base(op->name()) == base(name) ||
        base(op->name()).ends_with("::" + std::string(base(name)))) {
      others += (others.empty() ? "; there is " : ", ") + op->name();
    }
  }
  fail("there is no operator called ", name, others);
}

std::vector<const Operator*> all_operators() { return Registry::instance().all(); }

}  // namespace wick
