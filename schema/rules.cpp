#include "wick/schema/rules.h"

#include <array>

namespace wick::schema {

std::span<const Rule> rules() {
  static constexpr auto kRules = std::to_array<Rule>({
      {"syntax", "The text is not a schema."},
      {"cxx-type", "A type is spelled as in C++."},
      {"python-type", "A type is spelled as in Python."},
      {"unknown-type", "No type has this name."},
      {"invalid-type", "The parts of a type cannot be combined."},
      {"missing-name", "An argument has no name."},
      {"reserved-name", "A name is one that PyTorch keeps for itself."},
      {"trailing-comma", "A list ends in a comma."},
      {"foreign-default", "A default is spelled as in C++ or Python."},
      {"invalid-default", "PyTorch cannot read this default for this type."},
      {"default-order", "A required argument follows one with a default."},
      {"namespace-mismatch", "A schema names another namespace than its library's."},
      {"invalid-declaration", "PyTorch refuses the call that declares a schema."},
      {"duplicate-operator", "One block declares an operator twice."},
      {"limit", "A schema is past a limit of size or nesting."},
      {"misread-number", "PyTorch accepts a number and reads it as another."},
      {"default-kind", "A default is of a kind that its type cannot hold."},
      {"duplicate-name", "Two arguments, or two returns, have one name."},
      {"type-variable", "What looks like a type's name is read as a type variable."},

      {"operator-removed", "An operator was removed."},
      {"operator-renamed", "The two schemas name different operators."},
      {"varargs-changed", "A '...' was added or removed."},
      {"argument-removed", "An argument was removed."},
      {"argument-renamed", "An argument has another name."},
      {"arguments-reordered", "Arguments changed places."},
      {"required-argument-added", "A new argument has no default."},
      {"argument-inserted", "A new argument stands before an old one."},
      {"added-after-out", "A new argument is, or follows, an out argument."},
      {"list-default-added", "A new argument has a list as its default."},
      {"argument-type-changed", "An argument no longer takes all that it took."},
      {"argument-type-widened", "An argument takes more than it took."},
      {"symint-lost", "A SymInt became a plain integer."},
      {"enum-changed", "One of ScalarType, Layout and MemoryFormat became another."},
      {"enum-made-int", "ScalarType, Layout or MemoryFormat became int."},
      {"list-size-changed", "A list's size was added, changed or removed."},
      {"default-changed", "A default has another value or kind."},
      {"default-removed", "An argument lost its default."},
      {"default-added", "An argument gained a default."},
      {"made-keyword-only", "An argument moved after the '*'."},
      {"made-positional", "An argument moved before the '*'."},
      {"out-made-positional", "An out argument moved before the '*'."},
      {"mutability-changed", "A write mark was added or removed."},
      {"alias-changed", "A value shares memory with other values than before."},
      {"alias-renamed", "Alias sets have other names and the same meaning."},
      {"return-count-changed", "The number of returns changed."},
      {"return-type-changed", "A return can be something that it could not be."},
      {"return-type-narrowed", "A return can be less than it could be."},
      {"return-renamed", "A return lost or changed its name."},
      {"return-named", "A return gained a name."},
      {"positions-differ", "PyTorch refuses a change for no reason above."},

      {"became-unreadable", "A schema can no longer be read without running the code."},
      {"declaration-removed", "One of several equal declarations of an operator was removed."},
      {"unresolved-changed", "An operator whose schema cannot be read was edited or removed."},
      {"unexplained-waiver", "A waiver still has the reason that it was printed with."},
      {"unused-waiver", "A waiver matches no change."},
  });
  return kRules;
}

}  // namespace wick::schema
