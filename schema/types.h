// The names of types, and how PyTorch relates one type to another.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "wick/schema/compare.h"
#include "wick/schema/schema.h"

namespace wick::schema {

struct TypeName {
  std::string_view name;
  TypeKind kind;
};

/// The words that name a type. A kind is printed with the first of its words.
std::span<const TypeName> type_names();
std::optional<TypeKind> kind_named(std::string_view name);
std::string_view name_of(TypeKind kind);

/// Whether PyTorch holds this kind as a plain integer.
bool is_integer(TypeKind kind);

/// `type` without the `?` around it.
const Type& without_optional(const Type& type);
/// `type` without any `?` or `[]` around it.
const Type& innermost(const Type& type);

Type list_of(Type element);
/// `T??` is `T?`.
Type optional_of(Type type);
/// Flat, sorted and without repeats; `T?` if that is all it says. Nothing if one member is left.
std::optional<Type> union_of(const std::vector<Type>& members);

/// Inside a tuple, Dict, Future or Union, PyTorch forgets that an integer was a SymInt or an enum.
void forget_nested_integer_kinds(Type& type);

/// Whether every value of type `a` is one of type `b`.
bool fits(const Type& a, const Type& b, RuleSet rule_set);

}  // namespace wick::schema
