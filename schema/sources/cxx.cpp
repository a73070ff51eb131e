// Finds `def` calls on a torch::Library, and the older RegisterOperators.

#include <map>
#include <set>
#include <utility>

#include "schema/characters.h"
#include "schema/sources/cxx_tokens.h"
#include "schema/sources/readers.h"

namespace wick::schema {
namespace {

constexpr int kDeepestWrapper = 8;

bool is_macro_name(std::string_view word) {
  return std::ranges::any_of(word, is_upper) && std::ranges::none_of(word, is_lower);
}

/// TORCH_LIBRARY with any prefix and suffix, but not EXECUTORCH_LIBRARY.
bool is_like_torch_library(std::string_view word) {
  return word.starts_with("TORCH_LIBRARY") || contains(word, "_TORCH_LIBRARY");
}

/// `text` with a hole for each field of a Jinja, CMake or torchgen template.
std::optional<MappedText> as_template(std::string_view text) {
  MappedText out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = char_at(text, at + 1);
    const auto name_end = skip_while(text, at + 1, is_word);
    if ((text[at] == '{' && is_one_of(next, {'{', '%', '#'})) || (text[at] == '$' && next == '{')) {
      at = std::min(text.find('}', at), text.size());
      at += char_at(text, at + 1) == '}' ? 1 : 0;
      out.append_hole();
    } else if (is_word_start(next) &&
               (text[at] == '$' || (text[at] == '@' && char_at(text, name_end) == '@'))) {
      at = name_end - (text[at] == '$' ? 1 : 0);
      out.append_hole();
    } else {
      out.append(MappedText(std::string(1, text[at])));
    }
  }
  return out.has_holes() ? std::optional(out) : std::nullopt;
}

/// A variable that `def` can be called on.
struct Scope {
  std::string_view variable;
  std::size_t end = 0;
  std::optional<Library> library;  ///< none for a pybind11 module or an IMPL block
};

using Macros = std::multimap<std::string_view, const SourceTokens*>;

class CxxReader {
 public:
  CxxReader(const SourceTokens& tokens, const Macros& macros, const SourceSettings& settings,
            Findings& found, bool is_macro_body)
      : tokens_(tokens),
        macros_(macros),
        settings_(settings),
        found_(found),
        is_macro_body_(is_macro_body) {}

  void run() {
    std::vector<std::size_t> blocks;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      while (!scopes_.empty() && scopes_.back().end <= i) {
        scopes_.pop_back();
      }
      while (!blocks.empty() && blocks.back() <= i) {
        blocks.pop_back();
      }
      const auto word = tokens_[i].text;
      if (word == "{") {
        blocks.push_back(end_of_block(i));
      } else if (!tokens_.is_word(i)) {
        continue;
      } else if (contains(word, "_THROW") || word == "expectThrows") {
        i = tokens_.after(i + 1) - 1;  // a test of a schema that is meant to be wrong
      } else if (word == "RegisterOperators") {
        register_operators(i);
      } else if (word == "Library" || word == "StableLibrary" || word == "MAKE_TORCH_LIBRARY") {
        library_variable(i, blocks.empty() ? tokens_.size() : blocks.back());
      } else if (tokens_.is(i + 1, "(") && !open_block(i)) {
        other_call(i);
      } else if (is_member_call(i + 1) && !is_member_access(i - 1)) {
        call_chain(i);
      }
    }
    name_helpers();
  }

 private:
  [[nodiscard]] bool is_member_access(std::size_t i) const {
    return tokens_.is(i, ".") || tokens_.is(i, "->");
  }
  [[nodiscard]] bool is_member_call(std::size_t i) const {
    return is_member_access(i) && tokens_.is_word(i + 1) && tokens_.is(i + 2, "(");
  }
  [[nodiscard]] std::size_t end_of_block(std::size_t open) const {
    return tokens_.after(open) == open + 1 ? tokens_.size() : tokens_.after(open);
  }

  /// The `{` that follows a list which ends before `i`, if one does.
  [[nodiscard]] std::optional<std::size_t> body_at(std::size_t i) const {
    constexpr std::size_t kMostBetween = 8;
    const auto last = i + kMostBetween;
    while (i < last && (tokens_[i].kind == SourceToken::Kind::Directive ||
                        is_one_of(tokens_[i].text, {"const", "noexcept", "override"}))) {
      ++i;
    }
    return tokens_.is(i, "{") ? std::optional(i) : std::nullopt;
  }

  [[nodiscard]] const Scope* find_scope(std::string_view variable) const {
    const auto found = std::find_if(scopes_.rbegin(), scopes_.rend(),
                                    [&](const Scope& scope) { return scope.variable == variable; });
    return found == scopes_.rend() ? nullptr : &*found;
  }

  void push(Scope scope) {
    if (std::cmp_greater_equal(scopes_.size(), kMaxSourceDepth)) {
      scopes_.erase(scopes_.begin());
    }
    scopes_.push_back(std::move(scope));
  }

  /// `TORCH_LIBRARY(ns, m) {` and its look-alikes.
  bool open_block(std::size_t i) {
    const auto macro = tokens_[i].text;
    const bool is_own = std::ranges::count(settings_.library_macros, macro) != 0;
    const bool is_library = is_own || is_like_torch_library(macro);
    if (!is_library && !macro.ends_with("_MODULE")) {
      return false;
    }
    const auto arguments = tokens_.arguments(i + 1);
    const auto body = body_at(tokens_.after(i + 1));
    if (!body || arguments.empty() || arguments.back().size() != 1) {
      return true;
    }
    Scope scope{.variable = tokens_[arguments.back().begin].text,
                .end = end_of_block(*body),
                .library = {}};
    if (is_own || (is_library && !contains(macro, "_IMPL"))) {
      const bool is_torchs = is_one_of(macro.substr(macro.starts_with("STABLE_") ? 7 : 0),
                                       {"TORCH_LIBRARY", "TORCH_LIBRARY_FRAGMENT"});
      const bool has_name = arguments.size() > 1 && !is_macro_body_;
      const auto name = has_name ? name_space(arguments[0], !is_torchs, 0) : "";
      scope.library = {.name_space = name, .is_binding = !name.empty()};
    }
    push(scope);
    return true;
  }

  /// PyTorch's own macros take a namespace as written. A project's wrapper expands it first.
  [[nodiscard]] std::string name_space(Range range, bool expands, int depth) const {
    const auto word = tokens_[range.begin].text;
    if (range.size() > 1) {
      const bool pastes = tokens_.is(range.begin + 1, "(") && depth < kDeepestWrapper &&
                          (contains(word, "CAT") || contains(word, "PASTE"));
      std::string pasted;
      for (const auto& part : pastes ? tokens_.arguments(range.begin + 1) : std::vector<Range>()) {
        const auto piece = name_space(part, true, depth + 1);
        if (piece.empty()) {
          return "";
        }
        pasted += piece;
      }
      return pasted;
    }
    if (const auto given = settings_.macros.find(word); given != settings_.macros.end()) {
      return given->second;
    }
    if (const auto defined = macros_.find(word); expands && defined != macros_.end()) {
      const auto& body = *defined->second;
      const bool is_plain = macros_.count(word) == 1 && body.size() == 1 && body.is_word(0) &&
                            !is_macro_name(body[0].text);
      return is_plain ? std::string(body[0].text) : "";
    }
    // `_C` is a common namespace. A name for the build to fill in is longer.
    const bool is_left_to_build =
        word == "TORCH_EXTENSION_NAME" || (expands && word.size() > 2 && is_macro_name(word));
    return is_left_to_build || !tokens_.is_word(range.begin) ? "" : std::string(word);
  }

  /// `void add(Library& m) {`, `Library m(Library::DEF, "ns", ...)` or `m =
  /// MAKE_TORCH_LIBRARY(ns)`.
  void library_variable(std::size_t i, std::size_t block_end) {
    if (tokens_.is(i, "MAKE_TORCH_LIBRARY") && tokens_.is(i - 1, "=") && tokens_.is(i + 1, "(")) {
      push({.variable = tokens_[i - 2].text,
            .end = block_end,
            .library = Library{.name_space = name_space(tokens_.inside(i + 1), false, 0)}});
    } else if (tokens_.is_word(i + 1) && tokens_.is(i + 2, "(")) {
      const auto arguments = tokens_.arguments(i + 2);
      const auto name = arguments.size() > 1 ? text_of(arguments[1], 0).text : MappedText();
      push({.variable = tokens_[i + 1].text,
            .end = block_end,
            .library = Library{.name_space = name.has_holes() ? "" : name.text()}});
    } else if ((tokens_.is(i + 1, "&") || tokens_.is(i + 1, "*")) && tokens_.is_word(i + 2)) {
      constexpr std::size_t kLongestList = 256;
      const auto close = tokens_.find({.begin = i, .end = i + kLongestList}, ")");
      if (const auto body = body_at(close + 1)) {
        push({.variable = tokens_[i + 2].text, .end = end_of_block(*body), .library = Library{}});
        helpers_.push_back(
            {.name = tokens_[tokens_[close].partner - 1].text,
             .body = {.begin = tokens_.offset(*body),
                      .end = tokens_.offset(std::min(end_of_block(*body), tokens_.size()) - 1)}});
      }
    }
  }

  /// Inside a library's block: a helper that is handed the library, or a macro that may use it.
  void other_call(std::size_t i) {
    if (scopes_.empty() ||
        !(tokens_.is(i - 1, ";") || tokens_.is(i - 1, "{") || tokens_.is(i - 1, "}") ||
          tokens_.is(i - 1, ")") || tokens_.is(i - 1, "::") || tokens_.is(i - 1, "#"))) {
      return;
    }
    const auto& library = scopes_.back().library;
    const auto word = tokens_[i].text;
    if (!library) {
      return;
    }
    callers_[word].insert(library->name_space);
    // Macros that attach kernels are far more common here than those that declare.
    if (is_macro_name(word) && !is_macro_body_ && !tokens_.is(i - 1, "::") &&
        std::ranges::none_of(
            std::initializer_list<std::string_view>{"IMPL", "DISPATCH", "CHECK", "ASSERT", "LOG"},
            [&](std::string_view part) { return contains(word, part); })) {
      found_.add_unresolved(
          Unresolved{.offset = tokens_.offset(i),
                     .library = *library,
                     .reason = "the macro " + std::string(word) + " may declare operators",
                     .is_doubtful = true});
    }
  }

  /// A helper has the namespace of its callers in this file, if they agree.
  void name_helpers() {
    const auto name = [&](auto& entry) {
      const auto after = std::ranges::upper_bound(
          helpers_, entry.offset, {}, [](const Helper& helper) { return helper.body.begin; });
      if (after == helpers_.begin() || (after - 1)->body.end < entry.offset ||
          !entry.library.name_space.empty()) {
        return;
      }
      if (const auto& spaces = callers_[(after - 1)->name]; spaces.size() == 1) {
        entry.library.name_space = *spaces.begin();
      }
    };
    if (!helpers_.empty()) {
      std::ranges::sort(helpers_, {}, [](const Helper& helper) { return helper.body.begin; });
      std::ranges::for_each(found_.declarations, name);
      std::ranges::for_each(found_.unresolved, name);
    }
  }

  /// `m.def(...).impl(...).def(...)`.
  void call_chain(std::size_t receiver) {
    const auto* scope = find_scope(tokens_[receiver].text);
    if (scope != nullptr && !scope->library) {
      return;
    }
    for (auto i = receiver + 1; is_member_call(i); i = tokens_.after(i + 2)) {
      if (tokens_.is(i + 1, "def")) {
        declare(i + 2, scope != nullptr ? scope->library : std::nullopt);
      }
    }
  }

  /// `RegisterOperators("...", f).op("...", g).op(RegisterOperators::options().schema("..."))`.
  void register_operators(std::size_t i) {
    const bool is_options = tokens_.is(i + 1, "::");
    const auto open = i + (is_options ? 3 : 1) + (tokens_.is_word(i + 1) ? 1 : 0);
    if (!tokens_.is(open, "(")) {
      return;
    }
    if (tokens_.is_string(open + 1)) {
      declare(open, Library{});
    }
    for (auto at = tokens_.after(open); is_member_call(at); at = tokens_.after(at + 2)) {
      if (tokens_.is(at + 1, is_options ? "schema" : "op") &&
          !tokens_.has(first_argument(at + 2), "RegisterOperators")) {
        declare(at + 2, Library{});
      }
    }
  }

  [[nodiscard]] Range first_argument(std::size_t open) const {
    const auto all = tokens_.inside(open);
    return all.before(tokens_.find(all, ","));
  }

  /// The call whose arguments open at `open`. With no library in sight, only a text that can be
  /// nothing but a schema counts.
  void declare(std::size_t open, const std::optional<Library>& library) {
    const auto argument = first_argument(open);
    auto declaration = text_of(argument, 0);
    const auto templated = as_template(declaration.text.text());
    if (templated) {
      declaration.text = *templated;
    }
    const auto& text = declaration.text.text();
    const bool is_wrapped = is_wrapper(tokens_[argument.begin].text);
    if (!library && !is_wrapped && !looks_like_schema(text) &&
        !(is_macro_body_ && contains(text, "(") && is_bare_name(text.substr(0, text.find('('))))) {
      return;
    }
    declaration.library = library.value_or(Library{});
    if (argument.empty()) {
      declaration.offset = tokens_.offset(open);
      found_.add_unresolved(declaration, "the call's brackets do not match");
    } else if (is_macro_body_) {
      found_.add_unresolved(declaration, "it is inside a macro's definition");
    } else if (!declaration.text.has_holes() && is_bare_name(text) &&
               tokens_.is(argument.end, ",")) {
      found_.add_unresolved(declaration,
                            "it has only a name, and takes its schema from the C++ function");
    } else {
      found_.add(std::move(declaration), templated ? "it is a template for a code generator"
                                                   : "it is built by a macro, or at run time");
    }
  }

  [[nodiscard]] bool is_wrapper(std::string_view word) const {
    return word == "TORCH_SELECTIVE_SCHEMA" ||
           std::ranges::count(settings_.schema_macros, word) != 0;
  }

  [[nodiscard]] Declaration text_of(Range range, int depth) const {
    auto open = range.begin;
    while (open < range.end && (tokens_.is_word(open) || tokens_.is(open, "::"))) {
      ++open;
    }
    const auto callee = open > range.begin ? tokens_[open - 1].text : "";
    if (tokens_.is(open, "(") && tokens_.after(open) == range.end && depth < kDeepestWrapper &&
        (is_one_of(callee, {"", "schema", "parseSchema", "string", "TORCH_SELECTIVE_NAME"}) ||
         is_wrapper(callee))) {
      auto inner = text_of(first_argument(open), depth + 1);
      inner.allows_type_variables =
          inner.allows_type_variables || tokens_.has(tokens_.inside(open), "true");
      return inner;
    }
    Declaration declaration{.offset = tokens_.offset(range.begin)};
    for (auto i = range.begin; i < range.end; i = tokens_.after(i)) {
      if (tokens_.is_string(i)) {
        append_cxx_string(tokens_, i, declaration.text);
      } else if (!tokens_.is(i, "+") || !tokens_.is_string(i + 1) || !tokens_.is_string(i - 1)) {
        declaration.text.append_hole();
      }
    }
    return declaration;
  }

  struct Helper {
    std::string_view name;
    Span body;
  };

  const SourceTokens& tokens_;
  const Macros& macros_;
  const SourceSettings& settings_;
  Findings& found_;
  bool is_macro_body_;
  std::vector<Scope> scopes_;
  std::vector<Helper> helpers_;
  std::map<std::string_view, std::set<std::string>> callers_;  ///< their namespaces, by callee
};

}  // namespace

Findings read_cxx(std::string_view file, const SourceSettings& settings) {
  const auto tokens = tokenize_cxx(file);
  Macros macros;
  for (const auto& macro : tokens.macros) {
    macros.emplace(macro.name, &macro.body);
  }
  Findings found;
  CxxReader(tokens.code, macros, settings, found, false).run();
  for (const auto& macro : tokens.macros) {
    CxxReader(macro.body, macros, settings, found, true).run();
  }
  return found;
}

}  // namespace wick::schema
