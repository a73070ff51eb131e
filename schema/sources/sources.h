// Finds the schemas that a source file declares, without building or running it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "schema/sources/mapped_text.h"

namespace wick::schema {

enum class SourceKind : std::uint8_t { Cxx, Python, Yaml, Dump };

/// What only the project's build, or its other files, would tell.
struct SourceSettings {
  std::map<std::string, std::string, std::less<>> macros;  ///< that expand to a namespace
  std::vector<std::string> library_macros;                 ///< used like TORCH_LIBRARY
  std::vector<std::string> schema_macros;                  ///< used like TORCH_SELECTIVE_SCHEMA
  std::vector<std::string> library_classes;                ///< used like torch.library.Library
  std::vector<std::string> custom_ops;                     ///< used like torch.library.custom_op

  bool operator==(const SourceSettings&) const = default;
};

/// The library that a schema is declared in.
struct Library {
  std::string name_space = {};   ///< empty if the file does not say
  bool is_binding = false;       ///< a schema that names another namespace is an error
  std::string imported_as = {};  ///< "package.module.name", for one made in another Python file
};

struct Declaration {
  MappedText text = {};
  std::size_t offset = 0;
  Library library = {};
  bool allows_type_variables = false;
  /// Declarations of one file with the same number, other than 0, are sure to run together.
  std::size_t stretch = 0;
  std::string fault = {};  ///< why PyTorch refuses it, whatever its text
};

/// A place that declares, or may declare, something that cannot be read.
struct Unresolved {
  enum class Kind : std::uint8_t {
    Declaration,
    MacroBody,  ///< declares nothing until the macro is called
    MacroCall,  ///< may declare nothing at all; its text is its arguments
  };

  std::size_t offset = 0;
  Library library = {};
  std::string pattern = "*";  ///< "name.overload", in which `*` is what is not known
  std::string reason = {};
  std::string text = {};  ///< as much as can be read
  Kind kind = Kind::Declaration;
};

struct Findings {
  std::vector<Declaration> declarations;
  std::vector<Unresolved> unresolved;
  /// The namespaces of the libraries that a Python module offers to others, by variable.
  std::map<std::string, std::string> libraries;

  /// Files `declaration` as unresolved if it has holes, for which `reason` accounts.
  void add(Declaration declaration, std::string_view reason = {});
  /// For a declaration whose text has only the name, or a part of it, right.
  void add_unresolved(const Declaration& declaration, std::string_view reason);
  void add_unresolved(Unresolved entry);

 private:
  void check_count(std::size_t offset) const;
};

/// A file that cannot be read as a whole, so that no result would be complete.
class SourceError : public std::runtime_error {
 public:
  SourceError(std::size_t at, const std::string& message) : runtime_error(message), offset(at) {}
  std::size_t offset;
};

/// A larger file is refused, if it looks as if it declares anything.
inline constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20U;
/// How many declarations, unresolved ones included, one file may have.
inline constexpr std::size_t kMaxDeclarations = 100'000;
/// How deep Python blocks and expressions, and YAML collections, may be nested.
inline constexpr int kMaxSourceDepth = 100;

/// Going by the extension. A dump has none of its own.
std::optional<SourceKind> source_kind(std::string_view path);

/// Offsets count from the start of `text`, which may begin with a byte order mark.
/// Throws SourceError.
Findings read_source(SourceKind kind, std::string_view text, const SourceSettings& settings = {});

}  // namespace wick::schema
