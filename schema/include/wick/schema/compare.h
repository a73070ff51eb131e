#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wick/schema/schema.h"

namespace wick::schema {

enum class RuleSet : std::uint8_t {
  /// PyTorch's rules, plus the breaks that they miss, less two changes that break nobody.
  Wick,
  /// Exactly the verdicts of PyTorch 2.14.1.
  PyTorch,
};

/// Who a change breaks.
struct Affected {
  bool python_callers = false;
  bool positional_callers = false;  ///< C++ and boxed calls pass every argument by position
  bool saved_models = false;
  bool older_runtimes = false;  ///< that are given a call written for the new schema

  bool operator==(const Affected&) const = default;
};

/// One difference between two schemas.
struct Finding {
  std::string rule = {};  ///< one of `rules()`
  std::string message = {};
  /// A way to make the change that breaks nobody.
  std::string advice = {};
  /// Whether this difference on its own is compatible in each direction.
  bool backward = true;
  bool forward = true;
  Affected breaks = {};

  /// The argument's name, or "return 1" and so on. Empty if it is about the whole operator.
  std::string argument = {};
  bool is_return = false;
  /// Its place and its declaration on each side that has it.
  std::optional<std::size_t> old_index = {};
  std::optional<std::size_t> new_index = {};
  std::string old_text = {};
  std::string new_text = {};
};

struct Comparison {
  bool backward = true;  ///< the new schema accepts callers of the old one
  bool forward = true;   ///< the old schema accepts callers of the new one
  std::vector<Finding> findings = {};
};

Comparison compare(const Schema& before, const Schema& after, RuleSet rule_set = RuleSet::Wick);

/// The verdict on removing an operator.
Comparison compare_removed(const Schema& before, RuleSet rule_set = RuleSet::Wick);

}  // namespace wick::schema
