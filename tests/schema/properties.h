// What must hold for any input. The seeded tests and the fuzzers both check it.
#pragma once

#include <wick/schema.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace wick::schema {

inline bool is_listed_rule(std::string_view name) {
  return std::ranges::count(rules(), name, &Rule::name) == 1;
}

/// Empty if all is well.
inline std::string fault_in_parsing(std::string_view text) {
  const auto analysis = analyze(text);
  bool has_error = false;
  for (const auto& d : analysis.diagnostics) {
    has_error = has_error || d.severity == Severity::Error;
    if (d.span.begin > d.span.end || d.span.end > text.size() || !is_listed_rule(d.rule)) {
      return "a diagnostic is malformed: " + d.message;
    }
  }
  if (has_error == analysis.schema.has_value()) {
    return "there must be an error or a schema";
  }
  if (analysis.fixed && !analyze(*analysis.fixed).schema) {
    return "the fix is invalid: " + *analysis.fixed;
  }
  if (!analysis.schema) {
    return "";
  }
  // Bare write marks are numbered anew, so only the second print has to be stable.
  const auto printed = to_string(*analysis.schema, Style::Source);
  const auto again = analyze(printed, {.allow_type_variables = true}).schema;
  if (printed.size() <= kMaxSchemaBytes &&
      (!again || to_string(*again, Style::Source) != printed)) {
    return "the print does not read back: " + printed;
  }
  return "";
}

inline std::string fault_in_comparing(const Schema& before, const Schema& after) {
  for (const auto rule_set : {RuleSet::Wick, RuleSet::PyTorch}) {
    const auto comparison = compare(before, after, rule_set);
    const auto& findings = comparison.findings;
    if (comparison.backward != std::ranges::all_of(findings, &Finding::backward) ||
        comparison.forward != std::ranges::all_of(findings, &Finding::forward)) {
      return "the findings do not explain the verdict";
    }
    if (!std::ranges::all_of(findings, is_listed_rule, &Finding::rule)) {
      return "a rule is not listed";
    }
  }
  return "";
}

}  // namespace wick::schema
