// What an operator's schema says, and how it is printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wick::schema {

enum class TypeKind : std::uint8_t {
  Tensor,
  Scalar,
  Int,
  SymInt,
  Float,
  Complex,
  Bool,
  SymBool,
  Str,
  ScalarType,
  Layout,
  MemoryFormat,
  Device,
  Stream,
  Storage,
  Generator,
  QScheme,
  Quantizer,
  Capsule,
  Any,
  AnyClassType,
  AnyEnumType,
  None,
  Variable,  ///< `t`
  Class,     ///< `__torch__.torch.classes.ns.Name`
  Optional,  ///< this and the kinds below have parts
  List,
  Tuple,
  Dict,
  Future,
  Await,
  RRef,
  Union,
};

struct Type {
  TypeKind kind = TypeKind::Tensor;
  std::string name = {};  ///< of a variable or a class
  std::vector<Type> parts = {};

  bool operator==(const Type&) const = default;
};

/// Which memory a value shares, and whether the operator writes to it: `(a! -> a|b)`.
struct Alias {
  /// The sets that hold the value, sorted. "*" is any set; each bare `!` has its own: "$0", "$1".
  std::vector<std::string> before = {};
  std::vector<std::string> after = {};
  /// Also set on a list that has no sets of its own and whose elements are written to.
  bool is_write = false;
  /// For a list, the annotation of its elements, if they have one.
  std::vector<Alias> element = {};

  bool operator==(const Alias&) const = default;
};

/// A default. As in PyTorch, its kind follows from how it is written: `Scalar x=1` holds an
/// integer.
struct Value {
  struct None {
    bool operator==(const None&) const = default;
  };
  struct Imaginary {
    double factor = 0;
    bool operator==(const Imaginary&) const = default;
  };
  struct Device {
    std::string name;
    bool operator==(const Device&) const = default;
  };
  using List = std::vector<Value>;

  std::variant<None, bool, std::int64_t, double, Imaginary, std::string, Device, List> data = {};

  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(data);
  }
  bool operator==(const Value&) const = default;
};

/// An argument or a return. A return's name may be empty.
struct Argument {
  std::string name = {};
  Type type = {};
  std::optional<std::int32_t> size = {};  ///< the 2 of `int[2]` or `int[2]?`
  std::optional<Alias> alias = {};
  std::optional<Value> default_value = {};
  bool is_keyword_only = false;

  [[nodiscard]] bool is_written() const { return alias && alias->is_write; }
  /// Whether it receives a result, whatever its name.
  [[nodiscard]] bool is_out() const { return is_keyword_only && is_written(); }
  bool operator==(const Argument&) const = default;
};

struct OperatorName {
  std::string name_space = {};  ///< may be empty
  std::string name = {};
  std::string overload = {};  ///< may be empty

  bool operator==(const OperatorName&) const = default;
};

struct Schema {
  OperatorName name = {};
  std::vector<Argument> arguments = {};
  std::vector<Argument> returns = {};
  bool has_varargs = false;     ///< `...` ends the arguments
  bool has_varreturns = false;  ///< `...` ends the returns

  bool operator==(const Schema&) const = default;
};

enum class Style : std::uint8_t {
  /// As PyTorch prints it. A few of its forms do not parse, such as `Device d=cpu`.
  PyTorch,
  /// As one would declare it. Parsing this gives the same schema again.
  Source,
};

std::string to_string(const Schema& schema, Style style = Style::PyTorch);
std::string to_string(const Argument& argument, Style style = Style::PyTorch);
std::string to_string(const Type& type);
/// "ns::name.overload".
std::string to_string(const OperatorName& name);

}  // namespace wick::schema
