#include "ci_tools/triage/schema_fix.h"

#include "tests/support/support.h"

namespace wick::ci {
namespace {

SchemaFix fix_for(std::string_view log) {
  return schema_fix(classify_text(log).failures.at(0)).value_or(SchemaFix{});
}

TEST(SchemaFix, MendsTheSchemaThatPyTorchQuotes) {
  const auto fix = fix_for(tool_log("torch-schema-const-reference.log"));
  EXPECT_EQ(fix.explanation, "'const Scalar&' is a C++ type, not a schema type");
  EXPECT_EQ(fix.remedy, "Write 'Scalar' for 'const Scalar&'.");
  EXPECT_EQ(fix.fixed, "scale(Tensor a, Scalar b) -> Tensor");
}

TEST(SchemaFix, GoesOnPastTheFirstMistake) {
  EXPECT_EQ(fix_for(tool_log("torch-schema-python-types.log")).fixed,
            "scale(Tensor a, Dict(str, Tensor) b, int[] c) -> Tensor");
}

TEST(SchemaFix, ExplainsWhatItCannotMend) {
  const auto fix = fix_for(tool_log("torch-schema-default-order.log"));
  EXPECT_THAT(fix.explanation, HasSubstr("'c' has no default but follows 'b'"));
  EXPECT_EQ(fix.fixed, "");
}

TEST(SchemaFix, MendsTheMarkedLineOfALongSchema) {
  const auto fix = fix_for(tool_log("torch-schema-several-lines.log"));
  EXPECT_EQ(fix.remedy, "Write 'int' for 'int64_t'.");
  EXPECT_EQ(fix.fixed, "");
}

TEST(SchemaFix, GivesTheReasonThatPyTorchsCheckLeavesOut) {
  EXPECT_EQ(fix_for("Can NOT find backward compatible schemas after changes for schema "
                    "g::add(Tensor a) -> Tensor "
                    "from the following candidates:\n[\n\tg::add.out(Tensor a) -> "
                    "()\n\tg::add(Tensor a, int b) -> Tensor\n]\n")
                .explanation,
            "'b' is new and has no default");
}

using SchemaFixInReports = InFolder;

TEST_F(SchemaFixInReports, EachFormatShowsIt) {
  write("run/a.log", tool_log("torch-schema-double.log"));
  for (const std::string format : {"terminal", "json", "markdown"}) {
    EXPECT_THAT(run("wick triage run --format " + format).out,
                HasSubstr("scale(Tensor a, float b) -> Tensor"));
  }
}

}  // namespace
}  // namespace wick::ci
