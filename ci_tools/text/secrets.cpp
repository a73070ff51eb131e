#include "ci_tools/text/secrets.h"

#include <re2/re2.h>

#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

// Tokens that their issuers give a recognizable form.
constexpr const char* kToken =
    R"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{20,}|hooks\.slack\.com/services/\S+)"
    R"(|\b(?:gl(?:pat|ptt|rt|cbt|dt)-[\w.-]{16,})"
    R"(|(?:AKIA|ASIA)[A-Z0-9]{16}|xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,})"
    R"(|hf_[A-Za-z0-9]{30,}|sk-[\w-]{24,}|[sr]k_live_\w{16,}|AIza[\w-]{35}|bk[a-z]{1,3}_\w{32,})"
    R"(|dckr_pat_[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))";

// Values that are secret because of what precedes them, which is the group that is kept.
constexpr const char* kLabelled =
    R"re((://(?:[^\s/:@]*:)?)[^\s/@:]{4,}(@))re"
    R"re(|((?i:\bbearer|authorization["']?[:=] *["']?(?:basic|token)) +)[\w+/=.~-]{8,})re"
    R"re(|((?i:token|secret|passw(?:or)?d|(?:api|access|private|secret)[_-]?key|signature|[?&]sig))re"
    R"re((?:=|["']: *| = )["']?|(?:TOKEN|SECRET|PASSWORD|_KEY|-[Tt]oken|-[Kk]ey): +)re"
    R"re(|--(?:token|password|api-key|secret) +|(?: -u|--user) +[^\s:]+:)[^\s"'&,;()]{6,})re";

void mask_private_keys(std::string& text) {
  bool inside = false;
  std::string out;
  for (const auto line : lines_of(text)) {
    inside = inside && !contains(line, "-----END");
    const auto begin = contains(line, "-----BEGIN") ? line.find("PRIVATE KEY") : npos;
    if (begin != npos) {
      out.append(line.substr(0, begin)).append("PRIVATE KEY ***\n");
      inside = !contains(line, "-----END");
    } else {
      out.append(inside ? "***" : line).append("\n");
    }
  }
  out.pop_back();
  text = std::move(out);
}

}  // namespace

void mask_tokens(std::string& text) {
  static const RE2 kAny(std::string(kToken) + "|" + kLabelled, RE2::Latin1);
  if (RE2::PartialMatch(text, kAny)) {
    static const RE2 kTokens(kToken, RE2::Latin1);
    static const RE2 kValues(kLabelled, RE2::Latin1);
    RE2::GlobalReplace(&text, kTokens, "***");
    RE2::GlobalReplace(&text, kValues, R"(\1\3\4***\2)");
  }
}

void mask_secrets(std::string& text) {
  mask_tokens(text);
  if (contains(text, "PRIVATE KEY")) {
    mask_private_keys(text);
  }
}

}  // namespace wick::ci
