#include "runtime/generate/selection.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "schema/characters.h"
#include "schema/sources/readers.h"

namespace wick::generate {
namespace {

constexpr std::string_view kIncludes =
    "#include \"runtime/dispatch/registry.h\"\n#include \"wick/wick.h\"\n\nnamespace wick {\n\n";

std::string kernels_of(std::size_t number) { return "add_kernels_" + std::to_string(number); }
std::string symbol_of(std::size_t number) { return "wick_operator_" + std::to_string(number); }
std::string declaration_of(std::size_t number) {
  return "void " + kernels_of(number) + "(detail::Registry&, const Operator&);\n";
}

/// A name without an overload stands for all of them.
std::vector<std::size_t> numbers_of(const std::string& name,
                                    const std::vector<Declared>& operators) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < operators.size(); ++i) {
    if (const auto full = to_string(operators[i].schema.name);
        full == name || full.starts_with(name + ".")) {
      numbers.push_back(i);
    }
  }
  return numbers;
}

bool is_of_an_extension(const std::string& name, const std::vector<Declared>& operators) {
  const auto space = schema::lowercase(name.substr(0, name.find("::")));
  return std::ranges::none_of(
      operators, [&](const Declared& op) { return op.schema.name.name_space == space; });
}

std::vector<std::size_t> read_list(const std::string& path,
                                   const std::vector<Declared>& operators) {
  std::ifstream in(path);
  if (!in) {
    throw std::runtime_error(path + ": error: cannot read it");
  }
  std::vector<std::size_t> listed;
  std::size_t line = 0;
  for (std::string text; std::getline(in, text);) {
    ++line;
    text.erase(0, schema::start_of(text));
    const std::string name(schema::trim(std::string_view(text).substr(0, text.find('#'))));
    const bool is_qualified = name.find("::") != std::string::npos;
    if (name.empty() || (is_qualified && is_of_an_extension(name, operators))) {
      continue;
    }
    const auto numbers = numbers_of(is_qualified ? name : "aten::" + name, operators);
    if (numbers.empty()) {
      throw std::runtime_error((std::ostringstream()
                                << path << ":" << line << ": error: there is no operator called '"
                                << name << "'; 'wick-ops schemas' lists them")
                                   .str());
    }
    listed.insert(listed.end(), numbers.begin(), numbers.end());
  }
  return listed;
}

}  // namespace

std::string probe_source(const std::vector<Declared>& operators, const std::string& list) {
  std::ostringstream out;
  out << kIncludes << "void detail::register_builtins(Registry&) {}\n\n";
  for (std::size_t i = 0; i < operators.size(); ++i) {
    out << declaration_of(i) << "extern \"C\" { auto* " << symbol_of(i) << " = &" << kernels_of(i)
        << "; }\n";
  }
  out << "\n}\n\nint main() {\n  using namespace wick;\n"
      << "  // Making, printing and differentiating a tensor work in every build.\n"
      << "  const auto x = tensor({1});\n  x.backward();\n  "
         "*static_cast<std::ostream*>(x.data_ptr()) << x << x.item();\n";
  for (const auto number : read_list(list, operators)) {
    out << R"(  asm volatile("" : : "r"(&)" << symbol_of(number) << "));\n";
  }
  out << "}\n";
  return out.str();
}

std::string table_source(const std::vector<Declared>& operators, const std::string& list,
                         const std::string& symbols) {
  std::ostringstream declarations;
  std::ostringstream rows;
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const auto& schema = operators[i].schema;
    const bool is_kept =
        list.empty() || symbols.find(" " + symbol_of(i) + "\n") != std::string::npos;
    declarations << declaration_of(i) << "extern \"C\" { const Operator* " << symbol_of(i)
                 << "; }\n";
    rows << "      {" << std::quoted(to_string(schema.name)) << ", "
         << std::quoted(to_string(schema, schema::Style::Source)) << ", &" << symbol_of(i) << ", "
         << (is_kept ? kernels_of(i) : "nullptr") << "},\n";
  }
  std::ostringstream out;
  out << kIncludes << declarations.str()
      << "\nvoid detail::register_builtins(Registry& registry) {\n  static constexpr Builtin "
         "kAll[]{\n"
      << rows.str() << "  };\n  registry.define_builtins(kAll, " << std::quoted(list)
      << ");\n}\n\n}\n";
  return out.str();
}

}  // namespace wick::generate
