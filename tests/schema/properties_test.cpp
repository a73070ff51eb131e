#include "tests/schema/properties.h"

#include <gtest/gtest.h>

#include <random>

#include "schema/pytorch_rules.h"

namespace wick::schema {
namespace {

constexpr int kRounds = 3000;

class Generator {
 public:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string pick(std::initializer_list<const char*> choices) {
    return *(choices.begin() + below(choices.size()));
  }

  /// Mostly valid.
  std::string schema() {
    std::string text = "ns::f(";
    const auto count = below(5);
    const auto star = below(6);
    for (std::size_t i = 0; i < count; ++i) {
      text += std::string(i > 0 ? ", " : "") + (i == star ? "*, " : "") +
              argument("a" + std::to_string(i), i >= star || i + 1 == count);
    }
    text += ") -> (";
    for (auto i = below(3); i > 0; --i) {
      text += type(0);
      text += pick({"", " r"}) + (i > 1 ? ", " : "");
    }
    return text + ")";
  }

  Schema valid_schema() {
    auto found = analyze(schema()).schema;
    return found ? *found : valid_schema();
  }

 private:
  std::string argument(const std::string& name, bool may_have_default) {
    if (!may_have_default || below(2) == 0) {
      return type(0) + " " + name;
    }
    auto text = pick({"int @=-3", "float @=1e-5", "float @=2", "Scalar @=0.1", "Scalar @=-2j",
                      "int[] @=[1, 1]", "int[2] @=7", "bool[2] @=True", R"(str @='a"\n\001')",
                      "Device @='cuda:1'", "Device? @='cpu'", "ScalarType? @=half",
                      "Tensor? @=None", "float[] @=[]", "float @=1e300"});
    return text.replace(text.find('@'), 1, name);
  }

  std::string type(int depth) {
    const auto annotation = [&] {
      return depth > 0 ? "" : pick({"", "", "(a)", "(b!)", "!", "(b|a -> *)", "(a|*)"});
    };
    std::string text;
    if (depth > 2 || below(4) > 0) {
      text = pick({"Tensor", "int", "SymInt", "float", "Scalar", "str", "bool", "Layout", "Any"});
      text += annotation();
    } else {
      text = pick({"(int, ", "Dict(str, ", "Union(None, bool, ", "Future(", "RRef("});
      text += type(depth + 1) + ")";
    }
    while (below(3) == 0) {
      text += below(2) == 0 ? "?" : "[]" + annotation();
    }
    return depth == 0 && below(8) == 0 ? text + "[3]" : text;
  }

  std::mt19937 random_{20260101};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the tests are seeded
};

TEST(Properties, PrintThenParseIsTheIdentity) {
  Generator generator;
  for (int round = 0; round < kRounds; ++round) {
    const auto schema = generator.valid_schema();
    const auto printed = to_string(schema, Style::Source);
    ASSERT_TRUE(parse(printed) == schema) << printed;
  }
}

TEST(Properties, ASchemaIsCompatibleWithItself) {
  Generator generator;
  for (int round = 0; round < kRounds; ++round) {
    const auto schema = generator.valid_schema();
    const auto comparison = compare(schema, schema);
    ASSERT_TRUE(comparison.backward && comparison.forward && comparison.findings.empty());
    // These do not start by testing for equality.
    ASSERT_TRUE(is_backward_in_pytorch(schema, schema) && is_forward_in_pytorch(schema, schema))
        << to_string(schema);
  }
}

TEST(Properties, FindingsExplainEveryVerdict) {
  Generator generator;
  for (int round = 0; round < kRounds; ++round) {
    const auto before = generator.valid_schema();
    const auto after = generator.valid_schema();
    ASSERT_EQ(fault_in_comparing(before, after), "")
        << to_string(before) << " to " << to_string(after);
  }
}

TEST(Properties, DamagedTextGivesSoundDiagnostics) {
  Generator generator;
  for (int round = 0; round < kRounds; ++round) {
    auto text = generator.schema();
    const auto at = generator.below(text.size());
    const auto size = generator.below(4);
    text.replace(at, size,
                 generator.pick({"", ",", "(", ")", "[", "<", "&", " const ", "'", "\\", "\n",
                                 "\xFF", "std::", "="}));
    ASSERT_EQ(fault_in_parsing(text), "") << text;
  }
}

}  // namespace
}  // namespace wick::schema
