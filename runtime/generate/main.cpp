// usage: wick-generate sources FOLDER OPERATORS.yaml...
//        wick-generate probe FILE LIST OPERATORS.yaml...
//        wick-generate table FILE LIST OPERATORS.yaml... < SYMBOLS

#include <iostream>
#include <span>
#include <sstream>

#include "runtime/generate/selection.h"
#include "runtime/generate/sources.h"

namespace wick::generate {
namespace {

std::vector<Declared> read_all(std::span<const std::string> paths) {
  std::vector<Declared> all;
  std::set<std::string> seen;
  for (const auto& path : paths) {
    for (const auto& op : read_operators(path)) {
      if (!seen.insert(to_string(op.schema.name)).second) {
        throw std::runtime_error(path + ": error: " + to_string(op.schema.name) +
                                 " is declared twice");
      }
      all.push_back(op);
    }
  }
  return all;
}

void run(const std::vector<std::string>& arguments) {
  const std::filesystem::path output = arguments.at(2);
  if (arguments[1] == "sources") {
    const auto operators = read_all(std::span(arguments).subspan(3));
    write_sources(operators, output);
    save(output / "runtime/generated/table.cpp", table_source(operators, "", ""));
    return;
  }
  const auto& list = arguments.at(3);
  const auto operators = read_all(std::span(arguments).subspan(4));
  save(output,
       arguments[1] == "probe"
           ? probe_source(operators, list)
           : table_source(operators, list, (std::ostringstream() << std::cin.rdbuf()).str()));
}

}  // namespace
}  // namespace wick::generate

int main(int argc, char** argv) {
  try {
    wick::generate::run({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
