#include "ci_tools/logs/sign.h"

#include "ci_tools/logs/mask.h"
#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/digest.h"
#include "ci_tools/text/names.h"
#include "ci_tools/text/paths.h"
#include "ci_tools/text/secrets.h"

namespace wick::ci {
namespace {

/// The file and its folder.
std::string_view path_end(std::string_view path) {
  const auto last = path.rfind('/');
  return last == npos || last == 0 ? path : path.substr(path.rfind('/', last - 1) + 1);
}

/// A path that is the same on every runner. Where the checkout's root is not recognized, its first
/// folders are taken to vary if they hold digits.
std::string stable_path(std::string_view path) {
  auto portable = portable_path(path);
  if (!path.starts_with('/') || portable.size() + 1 < path.size()) {
    return portable;
  }
  const auto parts = split(portable, "/");
  std::string stable;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool varies = i < 3 && i + 1 < parts.size() && std::ranges::any_of(parts[i], is_digit);
    stable.append(i == 0 ? "" : "/").append(varies ? "#" : parts[i]);
  }
  return stable;
}

/// Parameters in a test's name tell its cases apart, so they stay unless they hold an address.
std::string stable_test_name(std::string_view test) {
  auto name = dotted_test_name(test);
  return contains(name, " at 0x") || contains(name, "@") ? mask_variable(name) : name;
}

bool is_specific(const Failure& failure, std::string_view message) {
  const bool is_placed = !failure.test.empty() || !failure.symbol.empty() || !failure.file.empty();
  if (failure.kind == Kind::Timeout || failure.inconclusive) {
    return is_placed;
  }
  if (failure.kind == Kind::Crash) {  // or it has a message of its own, as an exception does
    return is_placed || (failure.message != failure.text && split(message, " ").size() >= 3);
  }
  // A test's name alone does not tell two ways of failing apart.
  return std::ranges::any_of(message, is_letter) || (is_placed && !message.empty());
}

}  // namespace

void sign(Failure& failure) {
  const auto kind = name_of(failure.kind);
  const auto message = mask_variable(failure.message);
  const auto file = stable_path(failure.file);
  const auto test = stable_test_name(failure.test);
  const auto symbol = mask_variable(failure.symbol);
  // Patterns for the same mistake in different tools end in the same word.
  const auto mistake = std::string_view(failure.pattern).substr(failure.pattern.rfind('.') + 1);
  // Jobs spell all but the end of a path differently.
  const auto place = is_one_of(failure.kind, {Kind::Compile, Kind::Lint}) ? path_end(file) : "";
  if (failure.kind == Kind::Link && !symbol.empty()) {
    failure.signature = digest({kind, mistake, plain_symbol(symbol)});
    failure.fingerprint = digest({kind, mistake, symbol});
  } else if (failure.kind == Kind::Compile && !symbol.empty()) {
    failure.signature = digest({kind, mistake, place, symbol});
    failure.fingerprint = digest({kind, mistake, file, symbol});
  } else {
    failure.signature = digest({kind, test, place, symbol, message});
    failure.fingerprint =
        digest({kind, mask_variable(failure.context), test, file, symbol, message});
  }
  failure.specific = is_specific(failure, message);
}

void sign_tentative(Failure& failure, std::string_view output_digest) {
  if (failure.message.empty()) {
    failure.message = failure.text;
  }
  sign(failure);
  failure.fingerprint = digest({failure.fingerprint, output_digest});
  failure.specific = !output_digest.empty();
  failure.tentative = true;
}

std::string plain_symbol(std::string_view symbol) {
  std::string name;
  int depth = 0;
  while (!symbol.empty()) {
    if (consume(symbol, "(anonymous namespace)::") || consume(symbol, "[abi:cxx11]")) {
      continue;
    }
    const char c = symbol.front();
    symbol.remove_prefix(1);
    if (c == '(' && depth == 0) {
      break;
    }
    if ((c == '<' || c == '>') && !contains(name, "operator")) {
      depth += c == '<' ? 1 : -1;  // linkers spell template arguments differently
    } else if (c == ' ' && depth == 0 && !name.ends_with("operator")) {
      name.clear();  // that was a return type, a calling convention or "vtable for"
    } else if (depth == 0) {
      name += c;
    }
  }
  return name;
}

void mask_secrets(Failure& failure) {
  for (auto* text : {&failure.text, &failure.message, &failure.excerpt, &failure.test,
                     &failure.symbol, &failure.file, &failure.step}) {
    if (!text->empty()) {
      mask_secrets(*text);
    }
  }
}

}  // namespace wick::ci
