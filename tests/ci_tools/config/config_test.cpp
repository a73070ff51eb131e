#include "ci_tools/config/config.h"

#include "tests/support/support.h"

namespace wick::ci {
namespace {

Failure first_failure(std::string_view config, std::string_view log) {
  return classify(bytes_of(log), *parse_config(config, "wick.toml").patterns).failures.at(0);
}

TEST(Config, AddsAPattern) {
  const auto failure = first_failure(R"(
[[pattern]]
id = "gears.wobble"
kind = "Test"
match = '^gear (?P<test>\d+) wobbles'
block = "indented"
quote = 'by (?P<message>.+)')",
                                     "gear 7 wobbles\n  by 3 teeth\nbye\n");
  EXPECT_EQ(failure.pattern + " " + failure.test + " " + failure.message, "gears.wobble 7 3 teeth");
  EXPECT_EQ(failure.line, 2);
  EXPECT_EQ(failure.kind, Kind::Test);
}

TEST(Config, APatternNeedsNoLiteral) {
  EXPECT_EQ(first_failure("[[pattern]]\nid = 'x'\nmatch = '^[A-Z]\\w{9}\\W'", "Wobbliness!\nbye\n")
                .pattern,
            "x");
}

TEST(Config, ABlockThatIsFoundByNameHoldsItsQuotedLine) {
  const auto failure = first_failure(R"(
[[pattern]]
id = "x"
match = '^gear (?P<test>\d+) wobbles'
from = '^turning (?P<test>\d+)'
block = "indented")",
                                     "turning 7\n  slowly\ngear 7 wobbles\n");
  EXPECT_THAT((std::vector{failure.first_line, failure.line, failure.last_line}),
              ElementsAre(1, 3, 3));
}

TEST(Config, OverridesPartOfAPattern) {
  const auto failure =
      first_failure("[[pattern]]\nid = 'gcc.error'\nkind = 'lint'", "a.c:1:1: error: no\n");
  EXPECT_EQ(failure.pattern, "gcc.error");
  EXPECT_EQ(failure.kind, Kind::Lint);
}

TEST(Config, DisablesPatterns) {
  EXPECT_TRUE(first_failure("[patterns]\ndisable = ['gcc.*']", "a.c:1:1: error: no\n").is_guess());
}

TEST(Config, TheVersionFollowsWhatPatternsDo) {
  const auto version = [](const char* text) { return parse_config(text, "").patterns->version(); };
  EXPECT_EQ(version("[triage]\nflake_days = 3"), version(""));
  EXPECT_NE(version("[[pattern]]\nid = 'gcc.error'\nweight = 70"), version(""));
  EXPECT_NE(version("[patterns]\ndisable = 'gcc.error'"), version(""));
}

TEST(Config, ReadsAFileSavedOnWindows) {
  EXPECT_EQ(parse_config("\xEF\xBB\xBF[triage]\r\n\r\nflake_days = 3\r\n", "").triage.flake_days,
            3);
}

TEST(Config, AKeyOfEndlessPartsIsRefused) {
  for (const std::string part : {".a", " . 'a.b'", R"(."a\"")"}) {
    std::string key = "a";
    for (int i = 0; i < 100'000; ++i) {
      key += part;
    }
    for (const auto& line : {key + " = 1", "[" + key + "]"}) {
      EXPECT_EQ(error_of([&] { return parse_config("\n" + line, "wick.toml"); }),
                "wick.toml:2: more than 32 names are joined by dots");
    }
  }
}

TEST(Config, AMistakeGetsItsFileLineAndReason) {
  const std::string head = "[[pattern]]\nid = 'x'\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {head + "match = 'a(b'",
            "wick.toml:3: 'match' is not a usable regular expression: missing ): a(b"},
           {head + "match = '(?P<name>a)'",
            "wick.toml:3: 'match' is not a usable regular expression: unknown group"},
           {head + "match = '[✖✗]'",
            "wick.toml:3: 'match' is not a usable regular expression: expressions match bytes"},
           {head + "match = 'a*'", "wick.toml:3: 'match' matches an empty line"},
           {head, "wick.toml:1: 'match' is missing"},
           {head + "match = 'a'\nkind = 'bug'",
            "wick.toml:4: 'kind' is 'bug'; use one of compile, link"},
           {head + "match = 'a'\nregex = 'a'", "wick.toml:4: 'regex' is not a known key"},
           {head + "match = 'a'\n[[pattern]]\nid = 'x'",
            "wick.toml:5: 'id' is 'x', which another pattern has"},
           {"[pattern]\nid = 'x'",
            "wick.toml:1: 'pattern' must be a list of tables: write [[pattern]]"},
           {"[patterns]\ndisable = ['gc.error']",
            "wick.toml:2: 'disable' names 'gc.error', which is no pattern"},
           {"[triage]\nflake_days = 0", "wick.toml:2: 'flake_days' must be a whole number from 1"},
           {"[[known_flake]]\nreason = 'all'", "wick.toml:1: 'test' or 'message' is needed"},
           {"\ncolour = 1", "wick.toml:2: 'colour' is not a known key"},
           {"a = ", "wick.toml:1: "}}) {
    EXPECT_THAT(error_of([&] { parse_config(text, "wick.toml"); }), testing::StartsWith(message));
  }
}

}  // namespace
}  // namespace wick::ci
