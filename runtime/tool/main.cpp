// wick-ops: looks into the dispatcher, and calls operators from outside C++.

#include <CLI/CLI.hpp>
#include <iostream>

#include "runtime/tool/calls.h"
#include "wick/cuda.h"
#include "wick/library.h"
#include "wick/schema.h"

namespace {

constexpr int kCouldNotRun = 2;

int run(int argc, char** argv) {
  CLI::App app("Lists and calls the operators of Wick's runtime.", "wick-ops");
  app.set_version_flag("--version", "wick-ops " WICK_VERSION);
  app.require_subcommand(1)->fallthrough();
  std::vector<std::string> paths;
  std::string device = "cpu";
  std::string name;
  app.add_option("--load", paths, "An extension to load first")
      ->type_name("LIBRARY")
      ->allow_extra_args(false);
  app.add_option("--device", device, "Where calls put their tensors")->capture_default_str();
  const auto* schemas = app.add_subcommand("schemas", "Print the registered schemas");
  auto* table = app.add_subcommand("table", "Print an operator's dispatch table");
  table->add_option("OP", name, "Such as aten::add.Tensor")->required();
  app.add_subcommand("call", "Answer boxed calls, one JSON object on each line of standard input");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kCouldNotRun;
  }

  const std::vector<wick::Extension> extensions(paths.begin(), paths.end());
  if (schemas->parsed()) {
    for (const auto* op : wick::all_operators()) {
      std::cout << to_string(op->schema()) << '\n';
    }
  } else if (table->parsed()) {
    const auto& op = wick::operator_named(name);
    std::cout << to_string(op.schema()) << '\n' << op.dispatch_table();
  } else {
    const wick::Device where(device);
    if (where.backend() == wick::DispatchKey::CUDA) {
      wick::cuda::synchronize(where);  // without a GPU, one error and not one for each call
    }
    for (std::string line; std::getline(std::cin, line);) {
      if (line.find_first_not_of(" \t\r") != std::string::npos) {
        std::cout << wick::tool::answer(line, where) << '\n' << std::flush;
      }
    }
  }
  return std::cout.flush() ? 0 : kCouldNotRun;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "wick-ops: " << error.what() << '\n';
    return kCouldNotRun;
  }
}
