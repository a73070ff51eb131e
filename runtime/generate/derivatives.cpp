// A formula names what it needs: `grad`, arguments, `NAME_sizes`, `NAME_device`, and results. The
// kernel keeps just those, and saves a tensor only if a formula that names it will run.

#include "runtime/generate/derivatives.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "schema/types.h"

namespace wick::generate {
namespace {

/// Members, such as the `min` of `x.min()`, and functions do not count.
bool mentions(const std::string& formula, const std::string& name) {
  const auto is_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  const auto text = " " + formula + " ";
  for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const char next = text[at + name.size()];
    if (!is_word(text[at - 1]) && text[at - 1] != '.' && !is_word(next) && next != '(') {
      return true;
    }
  }
  return false;
}

class Writer {
 public:
  explicit Writer(const Declared& op) : op_(&op) {
    for (const auto& argument : op.schema.arguments) {
      const auto& name = argument.name;
      if (without_optional(argument.type).kind == schema::TypeKind::Tensor) {
        save(name, name);
      } else {
        capture(name, "autograd::keep(" + name + ")");
      }
      capture(name + "_device", name + ".device()");
      capture(name + "_sizes", "sizes_of(" + name + ")");
    }
    const auto& returns = op.schema.returns;
    for (std::size_t i = 0; i < returns.size(); ++i) {
      const auto number = std::to_string(i);
      if (returns.size() == 1) {
        save("result", "output");
      } else {
        save(returns[i].name.empty() ? "result" + number : returns[i].name,
             "std::get<" + number + ">(output)");
      }
    }
  }

  [[nodiscard]] std::string body(const std::string& call) const {
    std::string inputs;
    std::ostringstream formulas;
    for (std::size_t i = 0; i < op_->derivatives.size(); ++i) {
      const auto& [input, formula] = op_->derivatives[i];
      inputs += (i > 0 ? ", " : "") + input;
      const auto argument =
          std::ranges::find(op_->schema.arguments, input, &schema::Argument::name);
      if (argument != op_->schema.arguments.end() &&
          argument->type.kind == schema::TypeKind::List) {
        formulas << "    std::ranges::move(" << formula << ", gradients.of_inputs.begin());\n";
        continue;
      }
      formulas << "    if (gradients.needs(" << i << ")) {\n";
      for (const auto& name : saved_) {
        if (mentions(formula, name)) {
          formulas << "      const Tensor& " << name << " = saved_" << name << ".get();\n";
        }
      }
      formulas << "      gradients.of_inputs[" << i << "] = " << formula << ";\n    }\n";
    }
    const auto* first = op_->schema.returns.size() > 1 ? "std::get<0>(output)" : "output";
    std::ostringstream out;
    out << "  auto edges = autograd::edges_to(" << inputs << ");\n"
        << "  auto output = " << call << ";\n"
        << "  auto formula = [" << captures_ << "](autograd::Gradients& gradients) {\n"
        << "    const Tensor& grad = gradients.of_outputs[0];\n"
        << formulas.str() << "  };\n"
        << "  auto node = autograd::make_node(std::move(edges), \"" << to_string(op_->schema.name)
        << "\", " << (saved_.empty() ? "false" : "true") << ", std::move(formula));\n"
        << (op_->schema.returns[0].alias ? "  autograd::attach_view(output, self"
                                         : std::string("  autograd::attach(") + first)
        << ", std::move(node));\n  return output;\n";
    return out.str();
  }

 private:
  /// The test of whether any formula that mentions `name` will run. Empty if none mentions it.
  [[nodiscard]] std::string need_for(const std::string& name) const {
    std::string test;
    for (std::size_t i = 0; i < op_->derivatives.size(); ++i) {
      if (mentions(op_->derivatives[i].second, name)) {
        test +=
            (test.empty() ? "bool(edges[" : " || bool(edges[") + std::to_string(i) + "].target)";
      }
    }
    return test;
  }

  void add_capture(const std::string& text) { captures_ += (captures_.empty() ? "" : ", ") + text; }

  void capture(const std::string& name, const std::string& value) {
    if (!need_for(name).empty()) {
      add_capture(name + " = " + value);
    }
  }

  void save(const std::string& name, const std::string& value) {
    if (const auto need = need_for(name); !need.empty()) {
      add_capture("saved_" + name + " = autograd::save(" + value + ", " + need + ")");
      saved_.push_back(name);
    }
  }

  const Declared* op_;
  std::string captures_;
  std::vector<std::string> saved_;
};

}  // namespace

std::string autograd_body(const Declared& op, const std::string& call) {
  return Writer(op).body(call);
}

}  // namespace wick::generate
