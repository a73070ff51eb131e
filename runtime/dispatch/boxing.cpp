#include "wick/boxing.h"

#include "runtime/core/check.h"

namespace wick {

IValue::IValue(std::string text)
    : kind_(Kind::String), object_(std::make_shared<std::string>(std::move(text))) {}

IValue::IValue(const Generator& generator)
    : kind_(Kind::Generator), object_(std::make_shared<Generator>(generator)) {}

IValue::IValue(std::vector<IValue> items)
    : kind_(Kind::List), object_(std::make_shared<std::vector<IValue>>(std::move(items))) {}

Object::~Object() = default;

void IValue::throw_not(Kind kind) const {
  constexpr std::array kNames{"None",     "a number",    "a string", "a tensor",
                              "a device", "a generator", "a list",   "an object"};
  fail("expected ", kNames.at(static_cast<std::size_t>(kind)), " but got ",
       kNames.at(static_cast<std::size_t>(kind_)));
}

std::shared_ptr<const Object> IValue::to_object() const {
  expect(Kind::Object);
  require(object_ != nullptr, "expected an object but got a null pointer");
  return std::static_pointer_cast<const Object>(object_);
}

const Scalar& IValue::to_scalar() const {
  expect(Kind::Scalar);
  return scalar_;
}

bool IValue::to_bool() const {
  require(!to_scalar().is_floating_point(), "expected a bool but got ", scalar_);
  return scalar_.to<bool>();
}

std::int64_t IValue::to_int() const {
  require(!to_scalar().is_floating_point(), "expected an int but got the float ", scalar_);
  return scalar_.to<std::int64_t>();
}

ScalarType IValue::to_scalar_type() const {
  const auto type = static_cast<ScalarType>(to_int());
  require(static_cast<std::int64_t>(type) == to_int() && !wick::to_string(type).empty(),
          "there is no dtype with the number ", scalar_);
  return type;
}

const std::string& IValue::to_string() const {
  expect(Kind::String);
  return *static_cast<const std::string*>(object_.get());
}

Device IValue::to_device() const {
  if (kind_ == Kind::String) {  // as the default of a `Device?` is
    return {to_string()};
  }
  expect(Kind::Device);
  return device_;
}

const Generator& IValue::to_generator() const {
  expect(Kind::Generator);
  return *static_cast<const Generator*>(object_.get());
}

const std::vector<IValue>& IValue::to_list() const {
  expect(Kind::List);
  return *static_cast<const std::vector<IValue>*>(object_.get());
}

}  // namespace wick
