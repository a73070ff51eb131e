// Goes through a module as Python would, keeping track of imports and constants. It takes every
// branch, unrolls loops over constants, and reads each function once, after the code around it.

#include <set>
#include <utility>

#include "schema/characters.h"
#include "schema/sources/python_calls.h"
#include "schema/sources/python_tokens.h"
#include "schema/sources/readers.h"

namespace wick::schema {
namespace {

using Kind = PythonValue::Kind;

/// What working out a file's values may cost, beyond a few steps for each of its bytes.
constexpr std::int64_t kSpareBudget = 2'000'000;

/// Statements, by their indices.
using Block = Range;

class Module {
 public:
  Module(std::string_view file, const SourceSettings& settings)
      : file_(tokenize_python(file)),
        settings_(&settings),
        budget_(kSpareBudget + (4 * std::ssize(file))) {}

  Findings run() {
    find_unsteady_names();
    PythonScope globals;
    run_scope({.begin = 0, .end = file_.statements.size()}, globals, false);
    for (const auto& [name, variable] : globals.variables) {
      if (variable.now.is(Kind::TorchLibrary) && !variable.now.text().empty()) {
        found_.libraries[name] = variable.now.text();
      }
    }
    std::ranges::stable_sort(found_.declarations, {}, &Declaration::offset);
    return std::move(found_);
  }

 private:
  /// One run through a module, class or function.
  struct Frame {
    PythonScope* scope;
    std::set<std::string_view> globals = {};  ///< or nonlocal
    std::map<std::size_t, Block> later = {};  ///< bodies, by their header's index
    /// For each open branch, what the variables that it has set held before.
    std::vector<std::map<std::string, std::optional<PythonValue>>> branches = {};
  };

  [[nodiscard]] const SourceTokens& tokens() const { return file_.tokens; }
  PythonEvaluator evaluator() { return {tokens(), *frame_->scope, *settings_, budget_}; }

  /// A statement without the `async` before it.
  [[nodiscard]] Range statement(std::size_t index) const {
    const auto range = file_.statements[index].range;
    return tokens().is(range.begin, "async") ? range.from(range.begin + 1) : range;
  }

  /// A function may change these at any time, and it is not known when functions are called.
  void find_unsteady_names() {
    for (std::size_t i = 0; i < tokens().size(); ++i) {
      if (tokens().is(i, "del")) {
        mutated_.insert(tokens()[i + 1].text);
      } else if (tokens().is(i, "global") || tokens().is(i, "nonlocal")) {
        do {
          rebound_.insert(tokens()[++i].text);
        } while (tokens().is(++i, ","));
        --i;
      } else if ((tokens().is(i + 1, "[") && tokens().is(tokens().after(i + 1), "=")) ||
                 (tokens().is(i + 1, ".") &&
                  is_one_of(tokens()[i + 2].text,
                            {"append", "extend", "insert", "pop", "remove", "add", "update",
                             "clear", "discard", "popitem", "setdefault"}))) {
        mutated_.insert(tokens()[i].text);
      }
    }
  }

  [[nodiscard]] PythonValue steady(std::string_view name, const PythonValue& value) const {
    if (rebound_.contains(name) && !frame_->globals.contains(name)) {
      return value.is(Kind::TorchLibrary) ? PythonValue(Kind::TorchLibrary, "") : value.or_else({});
    }
    return (value.is(Kind::Sequence) || value.is(Kind::Dict)) && mutated_.contains(name)
               ? PythonValue()
               : value;
  }

  void run_scope(Block block, PythonScope& scope, bool is_class) {
    Frame frame{.scope = &scope};
    auto* outer = std::exchange(frame_, &frame);
    run_block(block);
    for (const auto& [header, body] : frame.later) {
      const auto range = statement(header);
      PythonScope inner{.outer = is_class ? scope.outer : &scope};
      for (const auto& parameter : tokens().arguments(tokens().find(range, "("))) {
        if (tokens().is(range.begin, "def")) {
          inner.bind(tokens()[parameter.begin + (tokens().is_word(parameter.begin) ? 0 : 1)].text,
                     {});
        }
      }
      ++depth_;
      run_scope(body, inner, tokens().is(range.begin, "class"));
      --depth_;
    }
    frame_ = outer;
  }

  void run_block(Block block) {
    if (++depth_ > kMaxSourceDepth && !block.empty()) {
      throw SourceError(
          tokens().offset(statement(block.begin).begin),
          "blocks may be nested " + std::to_string(kMaxSourceDepth) + " deep, and no deeper");
    }
    for (auto index = block.begin; index < block.end;) {
      Block body{.begin = index + 1, .end = index + 1};
      while (body.end < block.end &&
             file_.statements[body.end].indent > file_.statements[index].indent) {
        ++body.end;
      }
      evaluator().spend(statement(index).size() + (body.size() / 16),
                        tokens().offset(statement(index).begin));
      run_statement(index, body);
      index = body.end;
    }
    --depth_;
  }

  void run_statement(std::size_t index, Block body) {
    const auto range = statement(index);
    const auto keyword = tokens()[range.begin].text;
    if (keyword == "import" || keyword == "from") {
      import(range);
    } else if (keyword == "def" || keyword == "class") {
      bind(tokens()[range.begin + 1].text, function_at(index));
      frame_->later[index] = body;
    } else if (keyword == "global" || keyword == "nonlocal") {
      for (auto i = range.begin + 1; i < range.end; ++i) {
        frame_->globals.insert(tokens()[i].text);
      }
    } else if (keyword == "for") {
      for_loop(range, body);
    } else if (keyword == "with") {
      with_block(range, body);
    } else if (keyword != "if" || range.size() != 2 || !tokens().is(range.begin + 1, "False")) {
      forget_local_names(range);
      if (keyword == "while") {
        forget_assigned(body);
      }
      auto calls = evaluator();
      read_python_calls(calls, range, keyword == "@" ? function_at(index + 1) : PythonValue(),
                        *settings_, found_);
      assignment(range);
      run_branch(body);
    }
  }

  /// The function defined at `index`, or under decorators there that leave its signature alone.
  [[nodiscard]] PythonValue function_at(std::size_t index) const {
    constexpr std::size_t kMostDecorators = 16;
    const auto last = std::min(index + kMostDecorators, file_.statements.size());
    while (index < last && tokens().is(statement(index).begin, "@")) {
      ++index;
    }
    const auto range = index < last ? statement(index) : Range{};
    if (range.empty() || !(tokens().is(range.begin, "def") || tokens().is(range.begin, "class"))) {
      return {};
    }
    const MappedText name{std::string(tokens()[range.begin + 1].text)};
    return {tokens().is(range.begin, "def") ? Kind::Function : Kind::Unknown,
            name,
            {},
            range.from(range.begin + 1)};
  }

  void bind(std::string_view name, const PythonValue& value) {
    auto& scope = *frame_->scope;
    if (!frame_->branches.empty()) {
      const auto old = scope.variables.find(name);
      frame_->branches.back().try_emplace(std::string(name), old == scope.variables.end()
                                                                 ? std::nullopt
                                                                 : std::optional(old->second.now));
    }
    scope.bind(name, steady(name, value));
  }

  /// Runs a block that Python might not.
  void run_branch(Block body) {
    if (body.empty()) {
      return;
    }
    frame_->branches.emplace_back();
    run_block(body);
    const auto before = std::move(frame_->branches.back());
    frame_->branches.pop_back();
    for (const auto& [name, old] : before) {
      auto& now = frame_->scope->variables[name].now;
      now = old ? old->or_else(now) : now;
      if (!frame_->branches.empty()) {
        frame_->branches.back().try_emplace(name, old);
      }
    }
  }

  void import(Range range) {
    const auto joined = [&](Range part) {
      std::string text;
      for (auto i = part.begin; i < part.end; ++i) {
        text += tokens()[i].text;
      }
      return text;
    };
    const auto keyword = tokens().find(range, "import");
    const auto module = joined({.begin = range.begin + 1, .end = keyword});
    const auto names =
        tokens().is(keyword + 1, "(") ? tokens().inside(keyword + 1) : range.from(keyword + 1);
    if (module == "torch.library" && tokens().is(names.begin, "*")) {
      for (const std::string name : {"Library", "define", "custom_op", "triton_op"}) {
        bind(name, {Kind::Symbol, "torch.library." + name});
      }
    }
    for (const auto& part : tokens().split(names, ",")) {
      const auto as = tokens().find(part, "as");
      const auto name =
          joined(module.empty() && as == part.end ? part.before(part.begin + 1) : part.before(as));
      const auto* dot = module.empty() || module.ends_with('.') ? "" : ".";
      evaluator().spend(module.size() / 16, tokens().offset(part.begin));
      bind(as < part.end ? tokens()[as + 1].text : name,
           {Kind::Symbol, std::string(module).append(dot).append(name)});
    }
  }

  void assign(Range target, const PythonValue& value) {
    while (target.size() > 1 && tokens().after(target.begin) == target.end) {
      target = tokens().inside(target.begin);
    }
    if (target.size() == 1) {
      bind(tokens()[target.begin].text, value);
    } else if (!tokens().has(target, ",")) {
      // `table[key] = ...` changes the table. `self.lib = ...` changes nothing that is tracked.
      if (!tokens().is(target.begin + 1, ".")) {
        bind(tokens()[target.begin + (tokens().is(target.begin, "*") ? 1 : 0)].text, {});
      }
    } else if (++depth_ <= kMaxSourceDepth) {
      const auto parts = tokens().split(target, ",");
      const bool fits = value.is(Kind::Sequence) && value.items().size() == parts.size();
      for (std::size_t i = 0; i < parts.size(); ++i) {
        assign(parts[i], fits ? value.items()[i] : PythonValue());
      }
      --depth_;
    } else {
      --depth_;
    }
  }

  [[nodiscard]] bool is_augmented(Range range) const {
    const auto sign = tokens()[range.begin + 1].text;
    return range.size() > 2 && sign.size() == 2 && sign[1] == '=' &&
           contains("+-*/%|&^", sign.substr(0, 1));
  }

  void assignment(Range range) {
    const auto name = tokens()[range.begin].text;
    auto parts = tokens().split(range, "=");
    if (is_augmented(range)) {
      const auto old = frame_->scope->look_up(name);
      const auto added = evaluator().evaluate(range.from(range.begin + 2));
      auto text = old.mapped();
      (added.is(Kind::Text) ? added : PythonValue()).print_to(text);
      evaluator().spend(text.text().size() / 16, tokens().offset(range.begin));
      bind(name, old.is(Kind::Text) && tokens().is(range.begin + 1, "+=")
                     ? PythonValue(Kind::Text, text)
                     : PythonValue());
    } else if (parts.size() > 1) {
      const auto value = evaluator().evaluate(parts.back());
      parts.pop_back();
      for (const auto& target : parts) {
        assign(target.before(tokens().find(target, ":")), value);
      }
    }
  }

  /// Comprehensions, lambdas, `as` and `:=` bind names that could hide a constant.
  void forget_local_names(Range range) {
    bool is_binding = false;
    for (auto i = range.begin; i < range.end; ++i) {
      const auto word = tokens()[i].text;
      if (word == "for" || word == "lambda" || word == "in" || word == ":") {
        is_binding = word.size() > 2;
      } else if (tokens().is_word(i) &&
                 (is_binding || tokens().is(i + 1, ":=") || tokens().is(i - 1, "as"))) {
        bind(word, {});
      }
    }
  }

  /// What a loop sets is not known when it comes round again.
  void forget_assigned(Block body) {
    evaluator().spend(body.size(), 0);
    for (auto index = body.begin; index < body.end; ++index) {
      const auto range = statement(index);
      const auto name = tokens()[range.begin].text;
      if ((is_augmented(range) || tokens().is(range.begin + 1, "=")) &&
          frame_->scope->variables.contains(name)) {
        bind(name, frame_->scope->look_up(name).or_else({}));
      }
    }
  }

  /// Whether the body may declare something, and does not pick among the loop's items.
  bool is_worth_unrolling(Block body) {
    bool declares = false;
    for (auto index = body.begin; index < body.end; ++index) {
      const auto range = statement(index);
      evaluator().spend(range.size(), tokens().offset(range.begin));
      const auto first = tokens()[range.begin].text;
      // `if not hasattr(torch.ops.ns, name)` only keeps an operator from being declared twice.
      if (is_one_of(first, {"continue", "break", "return", "match", "elif"}) ||
          (first == "if" &&
           !(tokens().is(range.begin + 1, "not") && tokens().is(range.begin + 2, "hasattr")))) {
        return false;
      }
      for (auto i = range.begin; i < range.end; ++i) {
        declares = declares || (tokens().is(i + 1, "(") &&
                                (tokens().is(i, "define") || tokens().is(i, "triton_op") ||
                                 tokens()[i].text.ends_with("custom_op")));
      }
    }
    return declares;
  }

  void for_loop(Range range, Block body) {
    const auto in = tokens().find(range, "in");
    const Range target{.begin = range.begin + 1, .end = in};
    const auto items = evaluator().evaluate(range.from(in + 1));
    if ((items.is(Kind::Sequence) || items.is(Kind::Dict)) && is_worth_unrolling(body)) {
      for (const auto& item : items.items()) {
        assign(target, items.is(Kind::Dict) && !item.items().empty() ? item.items()[0] : item);
        run_block(body);
      }
    } else {
      assign(target, {});
      forget_assigned(body);
      run_branch(body);
    }
  }

  void with_block(Range range, Block body) {
    auto items = range.from(range.begin + 1);
    if (tokens().is(items.begin, "(") && tokens().after(items.begin) == items.end) {
      items = tokens().inside(items.begin);
    }
    for (const auto& item : tokens().split(items, ",")) {
      // A test of a schema that is meant to be wrong.
      if (contains(lowercase(tokens()[tokens().find(item, "(") - 1].text), "raises")) {
        return;
      }
      if (const auto as = tokens().find(item, "as"); as < item.end) {
        const auto value = evaluator().evaluate(item.before(as));
        assign(item.from(as + 1), value.is(Kind::TorchLibrary) ? value : PythonValue());
      }
    }
    run_block(body);
  }

  PythonFile file_;
  const SourceSettings* settings_;
  std::int64_t budget_;
  Findings found_;
  std::set<std::string_view> mutated_;
  std::set<std::string_view> rebound_;
  Frame* frame_ = nullptr;
  int depth_ = 0;
};

}  // namespace

Findings read_python(std::string_view file, const SourceSettings& settings) {
  return Module(file, settings).run();
}

}  // namespace wick::schema
