#include "graph.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace lazy {
namespace {

/// A longer chain is run at once, so that a loop does not build one graph without end.
constexpr int kDeepest = 500;

struct Step {
  std::function<Tensor(wick::TensorList)> run;
  std::vector<std::size_t> inputs;  ///< the arguments come first, and then each step's result
};
using Program = std::vector<Step>;

struct Shared {
  std::recursive_mutex mutex;
  std::map<std::string, std::int64_t> counters;
  std::unordered_map<std::string, Program> programs;
};

Shared& shared() {
  static Shared only;
  return only;
}

std::string type_of(const Node& node) {
  static const std::map<wick::ScalarType, std::string> names{
      {wick::kBool, "i1"},       {wick::kByte, "ui8"},  {wick::kChar, "i8"},
      {wick::kInt, "i32"},       {wick::kLong, "i64"},  {wick::kHalf, "f16"},
      {wick::kBFloat16, "bf16"}, {wick::kFloat, "f32"}, {wick::kDouble, "f64"}};
  std::string text = "tensor<";
  for (const auto size : node.sizes) {
    text += std::to_string(size) + "x";
  }
  return text + names.at(node.dtype) + ">";
}

/// The nodes that `root` needs, each after its inputs.
class Order {
 public:
  explicit Order(const Node& root) : root_(&root) { visit(root); }

  [[nodiscard]] Module module() const {
    Module made;
    std::string header;
    for (const auto* node : arguments_) {
      header += (header.empty() ? "" : ", ") + name_of(*node) + ": " + type_of(*node);
      made.arguments.push_back(node->data);
    }
    made.stablehlo = "func.func @main(" + header + ") -> " + type_of(*root_) + " {\n";
    for (const auto* node : operations_) {
      made.stablehlo += line_of(*node);
    }
    made.stablehlo += "  return " + name_of(*root_) + " : " + type_of(*root_) + "\n}\n";
    return made;
  }

  [[nodiscard]] Program compile() const {
    Program program;
    for (const auto* node : operations_) {
      auto& step = program.emplace_back(node->run);
      for (const auto& input : node->inputs) {
        step.inputs.push_back(places_.at(input.get()) +
                              (input->data.defined() ? 0 : arguments_.size()));
      }
    }
    return program;
  }

 private:
  void visit(const Node& node) {
    if (!places_.contains(&node)) {
      std::ranges::for_each(node.inputs, [&](const Value& input) { visit(*input); });
      auto& list = node.data.defined() ? arguments_ : operations_;
      places_[&node] = list.size();
      list.push_back(&node);
    }
  }

  [[nodiscard]] std::string name_of(const Node& node) const {
    return (node.data.defined() ? "%arg" : "%") + std::to_string(places_.at(&node));
  }

  [[nodiscard]] std::string line_of(const Node& node) const {
    auto text = node.form;
    std::string types;
    std::size_t at = 0;
    for (const auto& input : node.inputs) {
      at = text.find('%', at);
      text.replace(at++, 1, name_of(*input));
      types += (types.empty() ? "" : ", ") + type_of(*input);
    }
    return "  " + name_of(node) + " = stablehlo." + text + " : " +
           (types.empty() ? "" : "(" + types + ") -> ") + type_of(node) + "\n";
  }

  const Node* root_;
  std::vector<const Node*> arguments_;
  std::vector<const Node*> operations_;
  std::unordered_map<const Node*, std::size_t> places_;
};

}  // namespace

Value from_data(const Tensor& data) {
  return std::make_shared<Node>(Node{.form = {},
                                     .inputs = {},
                                     .sizes = data.sizes().vec(),
                                     .dtype = data.dtype(),
                                     .run = {},
                                     .data = data});
}

Value make(Node node) {
  const std::scoped_lock lock(shared().mutex);
  for (const auto& input : node.inputs) {
    if (input->depth >= kDeepest) {
      evaluate(input);
    }
    node.depth = std::max(node.depth, input->depth + 1);
  }
  return std::make_shared<Node>(std::move(node));
}

Module module_for(const Value& root) {
  const std::scoped_lock lock(shared().mutex);
  return Order(*root).module();
}

Tensor evaluate(const Value& root) {
  const std::scoped_lock lock(shared().mutex);
  if (root->data.defined()) {
    return root->data;
  }
  const Order order(*root);
  auto [text, values] = order.module();
  const auto [entry, is_new] = shared().programs.try_emplace(text);
  if (is_new) {
    entry->second = order.compile();
    count("compiled");
  }
  count("executed");
  for (const auto& step : entry->second) {
    std::vector<Tensor> inputs;
    std::ranges::transform(step.inputs, std::back_inserter(inputs),
                           [&all = values](std::size_t index) { return all[index]; });
    values.push_back(step.run(inputs));
  }
  *root = *from_data(values.back());
  return root->data;
}

void count(const std::string& name) {
  const std::scoped_lock lock(shared().mutex);
  ++shared().counters[name];
}

std::map<std::string, std::int64_t> counters() {
  const std::scoped_lock lock(shared().mutex);
  return shared().counters;
}

void reset_counters() {
  const std::scoped_lock lock(shared().mutex);
  shared().counters.clear();
}

}  // namespace lazy
