// Writes the C++ for the operators that are declared in runtime/ops/*.yaml. Each operator appends
// text to one stream for each generated file, and the streams are saved at the end. For example,
//
//   - func: relu(Tensor self) -> Tensor
//     shape: numeric(functor::Relu(), self)
//     derivative: {self: "threshold_backward(grad, result, 0)"}
//
// gives `wick::relu`, which calls the dispatcher (functions.inc, api.cpp); a kernel for each
// backend from `shape` (cpu.cpp, cuda.cpp); an Autograd kernel from `derivative` (derivatives.cpp);
// and a function that registers those kernels (register.cpp).
//
// Invariants:
// - The N in `wick_operator_N`, `kernel_N_CPU` and `add_kernels_N` is the operator's index in the
//   list that `write_sources` is given.
// - A file whose text has not changed is not written, so it is not compiled again.

#include "runtime/generate/sources.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "runtime/generate/derivatives.h"
#include "runtime/generate/number_overloads.h"
#include "runtime/generate/signature.h"

namespace wick::generate {
namespace {

class Output {
 public:
  void add(const Declared& op) {
    number_ = std::to_string(count_++);
    adapters_ << "extern \"C\" const Operator* wick_operator_" << number_ << ";\n";
    registrations_ << "void add_kernels_" << number_
                   << "(detail::Registry& registry, const Operator& op) {\n";
    add_api(op);
    add_kernels(op);
    registrations_ << "}\n\n";
  }

  void add_number_overloads(const Declared& op, const Declared& rival) {
    if (op.schema.name.name_space != rival.schema.name.name_space ||
        api_name(op) != api_name(rival)) {
      return;
    }
    const auto text = [&](const NumberOverload& overload, const std::string& qualifier) {
      return "inline " + api_result(op) + " " + api_name(op) + "(" +
             declaration(overload.parameters, true) + ")" + qualifier + " {\n  return " +
             api_name(op) + "(" + overload.arguments + ");\n}\n";
    };
    if (op.is_function && rival.is_function) {
      for (const auto& overload : number_overloads(exposed(op), exposed(rival))) {
        functions_ << in_namespace(op, text(overload, ""));
      }
    }
    if (op.is_method && rival.is_method) {
      for (const auto& overload : number_overloads(as_method(op), as_method(rival))) {
        methods_ << text(overload, " const");
      }
    }
  }

  void write(const std::filesystem::path& folder) const {
    const std::string includes =
        "#include <algorithm>\n#include <cmath>\n#include <numbers>\n\n#include "
        "\"runtime/generated/kernels.h\"\n";
    save(folder / "wick/generated/functions.inc", functions_.str());
    save(folder / "wick/generated/methods.inc", methods_.str());
    save(folder / "runtime/generated/kernels.h",
         "#pragma once\n\n#include \"runtime/ops/derived.h\"\n\nnamespace wick {\n\n" +
             kernels_.str() + "\n}\n");
    save(folder / "runtime/generated/adapters.h",
         "#pragma once\n\n#include \"runtime/generated/kernels.h\"\n\nnamespace wick {\n\n" +
             adapters_.str() + "\n}\n");
    save(folder / "runtime/generated/composites.cpp",
         includes + "\nnamespace wick {\n\n" + composites_.str() + "}\n");
    for (const auto& [folder_name, kernels] : loops_) {
      save(folder / "runtime/generated" / (folder_name + ".cpp"),
           "#include \"runtime/backend/common/evaluate.h\"\n#include \"runtime/backend/" +
               folder_name +
               "/loops.h\"\n#include \"runtime/generated/adapters.h\"\n\nnamespace wick {\n\n" +
               kernels.str() + "}\n");
    }
    save(folder / "runtime/generated/derivatives.cpp",
         includes +
             "#include \"runtime/autograd/record.h\"\n#include "
             "\"runtime/generated/adapters.h\"\n\nnamespace wick {\n\n" +
             derivatives_.str() + "}\n");
    save(folder / "runtime/generated/api.cpp",
         "#include \"runtime/dispatch/registry.h\"\n#include "
         "\"runtime/generated/adapters.h\"\n\nnamespace wick {\n\n"
         "WICK_AT_START static void start() { detail::Registry::instance(); }\n\n" +
             api_.str() + "}\n");
    save(folder / "runtime/generated/register.cpp",
         "#include \"runtime/autograd/record.h\"\n#include "
         "\"runtime/dispatch/registry.h\"\n#include \"runtime/generated/adapters.h\"\n\nnamespace "
         "wick {\n\n" +
             registrations_.str() + "}\n");
  }

 private:
  static std::string api_name(const Declared& op) {
    return op.schema.name.name + (op.has_out() ? "_out" : "");
  }

  static bool writes(const Declared& op) { return op.has_out() || op.is_in_place(); }

  static std::string api_result(const Declared& op) {
    return writes(op) ? "const Tensor&" : return_type(op);
  }

  static Parameters as_method(const Declared& op) {
    auto parameters = exposed(op);
    std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "self"; });
    return parameters;
  }

  static std::string in_namespace(const Declared& op, const std::string& text) {
    const auto& space = op.schema.name.name_space;
    return space == "aten" ? text : "namespace " + space + " {\n" + text + "}\n";
  }

  [[nodiscard]] std::string api_body(const Declared& op) const {
    auto arguments = dispatched(op);
    const std::map<std::string, std::string> unpacked{
        {"dtype", "options.dtype_opt()"},
        {"layout", "std::nullopt"},
        {"device", "options.device_opt()"},
        {"pin_memory", "options.pinned_memory_opt()"}};
    for (auto& argument : arguments) {
      if (has_options(op) && unpacked.contains(argument.name)) {
        argument.name = unpacked.at(argument.name);
      }
    }
    const auto call = "TypedOperator<" + return_type(op) + "(" + types(arguments) +
                      ")>(*wick_operator_" + number_ + ").call(" + names(arguments) + ");\n";
    if (writes(op)) {
      return " {\n  " + call + "  return " + exposed(op)[0].name + ";\n}\n";
    }
    if (has_options(op)) {
      return " {\n  auto made = " + call +
             "  if (options.has_requires_grad()) {\n    made.requires_grad_();\n  }\n  return "
             "made;\n}\n";
    }
    return " {\n  return " + call + "}\n";
  }

  void add_api(const Declared& op) {
    const auto result = api_result(op);
    const auto* attribute = writes(op) || result == "void" ? "" : "[[nodiscard]] ";
    const auto heading = "/// " + to_string(op.schema, schema::Style::Source) + "\n" + attribute;
    const auto name = api_name(op);
    if (op.is_function) {
      const auto parameters = exposed(op);
      functions_ << in_namespace(op, heading + "WICK_API " + result + " " + name + "(" +
                                         declaration(parameters, true) + ");\n");
      api_ << in_namespace(
          op, result + " " + name + "(" + declaration(parameters) + ")" + api_body(op));
    }
    if (op.is_method) {
      const auto forwarded = "  return wick::" + name + "(" + names(exposed(op)) + ");\n";
      const auto parameters = as_method(op);
      methods_ << heading << result << " " << name << "(" << declaration(parameters, true)
               << ") const;\n";
      api_ << result << " Tensor::" << name << "(" << declaration(parameters)
           << ") const {\n  const Tensor& self = *this;\n"
           << (op.is_function ? forwarded : api_body(op)) << "}\n";
    }
  }

  /// "Native" is for a kernel that has no loop of its own, and so serves the CPU and CUDA alike.
  void enter(const std::string& key, const std::string& kernel) {
    if (key == "Native") {
      enter("CPU", kernel);
      enter("CUDA", kernel);
      return;
    }
    registrations_ << "  registry.add_builtin_kernel(op, DispatchKey::" << key << ", " << kernel
                   << ");\n";
  }

  /// Defines a kernel with the dispatcher's own signature in `file`, and registers it.
  void define(std::ostream& file, const Declared& op, const std::string& key,
              const std::string& body) {
    const auto name = "kernel_" + number_ + "_" + key;
    const auto head = return_type(op) + " " + name + "(" + declaration(dispatched(op)) + ")";
    adapters_ << head << ";\n";
    file << "// " << to_string(op.schema.name) << "\n"
         << head << " {\n"
         << (has_options(op)
                 ? "  [[maybe_unused]] const auto options = "
                   "TensorOptions().dtype(dtype).device(device).pinned_memory(pin_memory);\n"
                 : "")
         << body << "}\n\n";
    enter(key, "&" + name);
  }

  [[nodiscard]] std::string call_below_autograd(const Declared& op) const {
    return "autograd::pass_on<" + return_type(op) + "(" + types(dispatched(op)) +
           ")>(*wick_operator_" + number_ + ", " + names(dispatched(op)) + ")";
  }

  /// An in-place or out form, from the functional one.
  static std::string derived_call(const Declared& op) {
    auto parameters = gathered(op);
    const auto& name = op.schema.name.name;
    if (op.has_out()) {
      parameters.pop_back();
      return "write_out(out, wick::" + name + "(" + names(parameters) + "))";
    }
    parameters[0].name = "before_write(" + names(parameters) + ")";
    return "write_in_place(self, wick::" + name.substr(0, name.size() - 1) + "(" +
           names(parameters) + "))";
  }

  /// The kernel of the backend whose namespace is `space`, from the shape function.
  static std::string evaluation(const Declared& op, const std::string& space) {
    const auto backend = "<" + space + "::Backend>(";
    if (!writes(op)) {
      return "evaluate" + backend + "shapes::" + op.shape + ")";
    }
    std::string inputs;
    for (const auto& argument : op.schema.arguments) {
      const auto type = to_string(argument.type);
      if (!argument.is_out() && (type == "Tensor" || type == "Tensor[]")) {
        inputs += "TensorList(" + argument.name + "), ";
      }
    }
    return "evaluate_into" + backend + (op.has_out() ? "out, Write::Out" : "self, Write::InPlace") +
           ", shapes::" + op.shape + ", {" + inputs + "})";
  }

  void add_kernels(const Declared& op) {
    const std::map<std::string, std::string> spaces{{"CPU", "cpu"},
                                                    {"CUDA", "cuda"},
                                                    {"Native", "native"},
                                                    {"QuantizedCPU", "quantized_cpu"},
                                                    {"Composite", "composite"},
                                                    {"Functionalize", "functional"},
                                                    {"Autograd", "autograd"},
                                                    {"Autocast", "autocast"}};
    for (const auto& [key, name] : op.kernels) {
      if (!spaces.contains(key)) {
        throw std::runtime_error(to_string(op.schema.name) + ": there is no key called " + key);
      }
      if (name == "fallthrough" || key == "Autocast") {
        enter(key, name == "fallthrough" ? "Kernel::fallthrough()" : "autocast::" + name);
        continue;
      }
      const auto kernel = spaces.at(key) + "::" + name;
      kernels_ << "namespace " << spaces.at(key) << " { " << return_type(op) << " " << name << "("
               << declaration(gathered(op)) << "); }\n";
      if (has_options(op)) {
        define(composites_, op, key, "  return " + kernel + "(" + names(gathered(op)) + ");\n");
      } else {
        enter(key, "static_cast<" + return_type(op) + " (*)(" + types(dispatched(op)) + ")>(" +
                       kernel + ")");
      }
    }
    if (!op.shape.empty()) {
      for (const auto* key : {"CPU", "CUDA"}) {
        define(loops_[spaces.at(key)], op, key,
               "  return " + evaluation(op, spaces.at(key)) + ";\n");
      }
    }
    if (!op.composite.empty()) {
      define(composites_, op, "Composite", "  return " + op.composite + ";\n");
    } else if (writes(op) && !op.kernels.contains("Composite") &&
               !op.kernels.contains("Autograd")) {
      define(composites_, op, "Composite", "  return " + derived_call(op) + ";\n");
    }
    if (op.has_no_derivative) {
      enter("Autograd", "Kernel::fallthrough()");
    } else if (!op.derivatives.empty()) {
      define(derivatives_, op, "Autograd", autograd_body(op, call_below_autograd(op)));
    }
  }

  std::size_t count_ = 0;
  std::string number_;  ///< of the operator at hand
  std::ostringstream functions_, methods_, kernels_, adapters_, api_, composites_, derivatives_,
      registrations_;
  std::map<std::string, std::ostringstream> loops_;  ///< by backend
};

}  // namespace

void save(const std::filesystem::path& path, const std::string& body) {
  const auto text = "// Generated from runtime/ops/*.yaml. Do not edit.\n" + body;
  std::ostringstream old;
  old << std::ifstream(path).rdbuf();
  std::filesystem::create_directories(path.parent_path());
  if (old.str() != text && !(std::ofstream(path) << text).flush()) {
    throw std::runtime_error(path.string() + ": cannot write it");
  }
}

void write_sources(const std::vector<Declared>& operators, const std::filesystem::path& folder) {
  Output output;
  for (const auto& op : operators) {
    output.add(op);
    for (const auto& rival : operators) {
      output.add_number_overloads(op, rival);
    }
  }
  output.write(folder);
}

}  // namespace wick::generate
