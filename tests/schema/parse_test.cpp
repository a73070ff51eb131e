#include <gmock/gmock.h>
#include <wick/schema.h>

#include <fstream>

namespace wick::schema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string with_arguments(const std::string& arguments) {
  return "ns::f(" + arguments + ") -> ()";
}

/// Each diagnostic as "rule: marked text".
std::vector<std::string> marks(const std::string& text) {
  std::vector<std::string> found;
  for (const auto& d : analyze(text).diagnostics) {
    found.push_back(d.rule + ": " + text.substr(d.span.begin, d.span.end - d.span.begin));
  }
  return found;
}

TEST(Parse, AcceptsAndPrintsWhatPyTorchDoes) {
  std::ifstream recorded(WICK_SOURCE_DIR "/tests/fixtures/schemas/parsed.tsv");
  int count = 0;
  for (std::string text, expected;
       std::getline(recorded, text, '\t') && std::getline(recorded, expected); ++count) {
    const auto schema = analyze(text).schema;
    auto printed = schema ? to_string(*schema) : "invalid";
    if (const auto newline = printed.find('\n'); newline != std::string::npos) {
      printed.replace(newline, 1, "\\n");
    }
    EXPECT_EQ(printed, expected) << text;
  }
  EXPECT_GT(count, 800);
}

TEST(Parse, GivesEveryPartOfASchema) {
  const auto schema = parse(
      R"(demo::blur.out(Tensor(a) x, int[2] r=3, *, str mode='b', Tensor(b!)[] out) -> (Tensor y, ...))");
  EXPECT_EQ(schema.name, (OperatorName{.name_space = "demo", .name = "blur", .overload = "out"}));
  ASSERT_EQ(schema.arguments.size(), 4);
  EXPECT_EQ(schema.arguments[0].alias, (Alias{.before = {"a"}, .after = {"a"}}));
  EXPECT_EQ(schema.arguments[1].size, 2);
  const Value three{.data = std::int64_t{3}};
  EXPECT_EQ(schema.arguments[1].default_value, Value{.data = Value::List(2, three)});
  EXPECT_FALSE(schema.arguments[2].is_out());
  EXPECT_TRUE(schema.arguments[3].is_out());
  EXPECT_THAT(schema.arguments[3].alias->element.at(0).before, ElementsAre("b"));
  EXPECT_EQ(schema.returns.at(0).name, "y");
  EXPECT_TRUE(schema.has_varreturns);
}

TEST(Parse, ReadsWhatOnlyOtherVersionsOrDumpsHave) {
  EXPECT_EQ(to_string(parse("f(Dimname[1] d) -> ()")), "f(str[1] d) -> ()");
  EXPECT_EQ(parse("f(Tensor($0! -> ) x) -> ()"), parse("f(Tensor! x) -> ()"));
  EXPECT_EQ(parse("f(__torch__.torch.classes.a.B x) -> ()").arguments[0].type.kind,
            TypeKind::Class);
}

TEST(Parse, TakesTypeVariablesOnlyWherePyTorchUsesThem) {
  EXPECT_THAT(marks("aten::len(t[] a) -> int"), IsEmpty());
  EXPECT_THAT(marks("ns::len(t[] a) -> int"), ElementsAre("unknown-type: t"));
  EXPECT_THAT(marks("aten::f(int64_t a) -> ()"), ElementsAre("cxx-type: int64_t"));
  EXPECT_THAT(marks("aten::f(tensor a) -> ()"), ElementsAre("type-variable: tensor"));
  EXPECT_EQ(parse("len(t[] a) -> int", {.name_space = "prim"}).name.name_space, "prim");
  EXPECT_TRUE(analyze("ns::len(t[] a) -> int", {.allow_type_variables = true}).schema);
}

TEST(Parse, MendsForeignSpellings) {
  for (const auto& [written, meant] : std::vector<std::pair<std::string, std::string>>{
           {"const Scalar& a", "Scalar a"},
           {"Scalar const &a", "Scalar a"},
           {"const at::Tensor& a", "Tensor a"},
           {"Tensor(a!)& a", "Tensor(a!) a"},
           {"int64_t a", "int a"},
           {"unsigned long long a", "int a"},
           {"double a=1", "float a=1"},
           {"const char* a", "str a"},
           {"const ::std::optional<Tensor>& a", "Tensor? a"},
           {"IntArrayRef a", "int[] a"},
           {"IntArrayRef[2] a", "int[2] a"},
           {"ScalarList a", "Scalar[] a"},
           {"std::array<bool, 3> a", "bool[3] a"},
           {"c10::List<std::optional<at::Tensor>> a", "Tensor?[] a"},
           {"std::optional<std::vector<int64_t>> a=std::nullopt", "int[]? a=None"},
           {"Dict(str, double[]) a", "Dict(str, float[]) a"},
           {"List[int] a", "int[] a"},
           {"Dict[str, Tuple[int, ...]]? a", "Dict(str, int[])? a"},
           {"Optional[List[Tensr]] a", "Tensor[]? a"},
           {"None | torch.dtype a=torch.float16", "ScalarType? a=float16"},
           {"a: torch.Tensor", "Tensor a"},
           {"flaot a", "float a"},
           {"bool a=true", "bool a=True"},
           {"int[2] a={1, 2}", "int[2] a=[1, 2]"},
           {"float a=0.5f, int b=1_000", "float a=0.5, int b=1000"},
           {"ScalarType a=at::kLong", "ScalarType a=long"},
           {"str a=mean", "str a=\"mean\""},
           {"int a int b,", "int a, int b"},
           {"void", ""}}) {
    EXPECT_EQ(analyze(with_arguments(written)).fixed, with_arguments(meant)) << written;
  }
  EXPECT_EQ(analyze("ns:f.default(int a) => void;").fixed, "ns::f(int a) -> ()");
  EXPECT_EQ(analyze("f() -> std::tuple<Tensor, c10::SymInt>").fixed, "f() -> (Tensor, SymInt)");
  EXPECT_EQ(analyze("f() -> Tensor, int").fixed, "f() -> (Tensor, int)");
}

TEST(Parse, OffersNoFixThatItCannotStandBy) {
  for (const auto* written : {"TensorOptions a", "c10::intrusive_ptr<Foo> a", "std::vector<Foo> a",
                              "list a", "Foo a", "double", "Tensor a=true"}) {
    const auto analysis = analyze(with_arguments(written));
    EXPECT_FALSE(analysis.schema) << written;
    EXPECT_EQ(analysis.fixed, std::nullopt) << written;
  }
}

TEST(Parse, ReportsAllMistakesAtOnce) {
  EXPECT_THAT(marks("f(const Scalar& a, Foo b, int[x] c, Tensor, int in, int d=[1], int e=1, int "
                    "g,) -> List[int]"),
              ElementsAre("cxx-type: const Scalar&", "unknown-type: Foo", "syntax: x",
                          "missing-name: Tensor", "reserved-name: in", "invalid-default: [1]",
                          "default-order: int g", "trailing-comma: ,", "python-type: List[int]"));
}

TEST(Parse, ReportsAMissingBracketOnce) {
  EXPECT_THAT(marks("f(Tensor(a! x, int b) -> Tensor"), ElementsAre("syntax: x"));
  EXPECT_THAT(marks("f(Tensor x -> Tensor"), ElementsAre("syntax: ->"));
  EXPECT_THAT(marks("f(str x='a) -> Tensor"), ElementsAre("syntax: '"));
}

TEST(Parse, BreaksLinesOnlyInsideBrackets) {
  EXPECT_THAT(marks("\n  f(int a, # why\r\n int b) -> ()\n  "), IsEmpty());
  EXPECT_THAT(marks("f(int a)\n -> ()"), ElementsAre("syntax: \n"));
}

TEST(Parse, WarnsOfWhatPyTorchMisreads) {
  const auto analysis =
      analyze(with_arguments("int a=0x10, Scalar b=1E5, float? c=1, Tensor a=None"));
  std::vector<std::string> warnings;
  for (const auto& d : analysis.diagnostics) {
    EXPECT_EQ(d.severity, Severity::Warning);
    warnings.push_back(d.rule + " " + d.replacement.value_or("-"));
  }
  EXPECT_THAT(warnings, ElementsAre("misread-number 16", "misread-number 100000.",
                                    "default-kind 1.0", "duplicate-name -", "default-kind -"));
  EXPECT_TRUE(analysis.schema);
  EXPECT_FALSE(analysis.fixed);
}

TEST(Parse, ThrowsWithTheTextAndACaret) {
  EXPECT_THAT([] { parse("f(double x) -> ()"); },
              ThrowsMessage<ParseError>("invalid schema\n"
                                        "'double' is a C++ type, not a schema type [cxx-type]\n"
                                        "  f(double x) -> ()\n"
                                        "    ^~~~~~\n"
                                        "write: f(float x) -> ()"));
}

TEST(Parse, RefusesWhatIsPastALimit) {
  const auto nested = [](std::size_t depth) {
    return with_arguments(std::string(depth - 1, '(') + "int" + std::string(depth - 1, ')') + " a");
  };
  std::string lists = "int";
  for (int i = 0; i < 10'000; ++i) {
    lists += "[]";
  }
  EXPECT_TRUE(analyze(nested(kMaxTypeDepth)).schema);
  for (const auto& text :
       {nested(kMaxTypeDepth + 1), nested(30'000), with_arguments(lists + " a"),
        with_arguments("int[100000] a=1"), with_arguments(std::string(kMaxSchemaBytes, ' '))}) {
    ASSERT_EQ(marks(text).size(), 1);
    EXPECT_THAT(marks(text)[0], HasSubstr("limit: "));
    EXPECT_EQ(analyze(text).name.name, "f");
  }
}

}  // namespace
}  // namespace wick::schema
