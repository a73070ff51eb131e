#include "ci_tools/triage/blame.h"

#include "tests/support/support.h"

namespace wick::ci {
namespace {

std::string blamed(std::string_view log, const Diff& diff) {
  const auto found = blame(classify_text(log).failures.at(0), diff);
  return found ? found->place() : "";
}

ChangedFile edits(const std::string& path) {
  return {.path = path,
          .lines = {{.number = 2, .added = true, .text = "tidy"},
                    {.number = 50, .added = true, .text = "broken"}}};
}

TEST(Blame, PointsToTheChangedLineThatAFrameIsAt) {
  EXPECT_EQ(blamed("___ test_spin ___\ntest_gear.py:3: in test_spin\nsrc/gear.py:50: in spin\n"
                   "E   NameError: teeth\n=== 1 failed in 1s ===\n",
                   {edits("test_gear.py"), edits("src/gear.py")}),
            "src/gear.py:50");
  EXPECT_EQ(blamed("Traceback (most recent call last):\n  File \"gear.py\", line 50, in spin\n"
                   "  File \"cog.py\", line 9, in turn\nValueError: teeth\n",
                   {edits("gear.py")}),
            "gear.py:50");
}

TEST(Blame, PointsToAScriptThatTheChangeRenamed) {
  const Diff diff{{.path = "package.json",
                   .lines = {{.number = 7, .added = false, .text = R"("lint": "eslint",)"},
                             {.number = 7, .added = true, .text = R"("lints": "eslint",)"}}}};
  EXPECT_EQ(blamed("npm error Missing script: \"lint\"\n", diff), "package.json:7");
  EXPECT_EQ(blamed("npm error Missing script: \"bundle\"\n", diff), "");
}

}  // namespace
}  // namespace wick::ci
