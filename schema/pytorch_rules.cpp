#include "schema/pytorch_rules.h"

#include <algorithm>
#include <span>

#include "schema/types.h"

namespace wick::schema {
namespace {

using Arguments = std::span<const Argument>;

bool has_same_outline(const Schema& before, const Schema& after) {
  return before.name == after.name && before.has_varargs == after.has_varargs &&
         before.has_varreturns == after.has_varreturns &&
         before.returns.size() == after.returns.size();
}

/// Everything but the type.
bool is_kept(const Argument& before, const Argument& after) {
  return before.name == after.name && before.size == after.size && before.alias == after.alias &&
         (before.is_keyword_only || !after.is_keyword_only) &&
         (!before.default_value || before.default_value == after.default_value);
}

bool is_no_narrower(const Argument& before, const Argument& after) {
  return is_kept(before, after) && fits(before.type, after.type, RuleSet::PyTorch);
}

bool is_no_wider(const Argument& before, const Argument& after) {
  return is_kept(before, after) && fits(after.type, before.type, RuleSet::PyTorch) &&
         before.default_value.has_value() == after.default_value.has_value();
}

/// Whether `after` starts with a counterpart of each of `before`.
template <typename Test>
bool starts_with(Arguments after, Arguments before, Test test) {
  return after.size() >= before.size() &&
         std::ranges::equal(before, after.first(before.size()), test);
}

}  // namespace

std::size_t head_size(const Schema& schema) {
  const auto& all = schema.arguments;
  return static_cast<std::size_t>(std::ranges::find_if(all, &Argument::is_out) - all.begin());
}

bool is_backward_in_pytorch(const Schema& before, const Schema& after) {
  const Arguments old_all = before.arguments;
  const Arguments new_all = after.arguments;
  const auto old_head = head_size(before);
  const auto new_head = head_size(after);
  return has_same_outline(before, after) && new_all.size() >= old_all.size() &&
         std::ranges::equal(before.returns, after.returns, is_no_wider) &&
         starts_with(new_all, old_all.first(old_head), is_no_narrower) &&
         std::ranges::all_of(
             new_all.first(new_head).subspan(std::min(old_head, new_head)),
             [](const Argument& added) { return added.default_value.has_value(); }) &&
         starts_with(new_all.subspan(new_head), old_all.subspan(old_head), is_no_narrower);
}

bool is_forward_in_pytorch(const Schema& before, const Schema& after) {
  const Arguments old_all = before.arguments;
  const Arguments new_all = after.arguments;
  const auto old_head = head_size(before);
  const auto new_head = head_size(after);
  const auto shared = std::min(old_head, new_head);
  const auto can_be_left_out = [](const Argument& added) {
    return added.default_value && !added.default_value->is<Value::List>();
  };
  return has_same_outline(before, after) &&
         starts_with(new_all, old_all.first(shared), is_no_wider) &&
         std::ranges::all_of(new_all.first(new_head).subspan(shared), can_be_left_out) &&
         std::ranges::equal(old_all.subspan(old_head), new_all.subspan(new_head), is_no_wider);
}

}  // namespace wick::schema
