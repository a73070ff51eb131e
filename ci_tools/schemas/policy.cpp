#include "ci_tools/schemas/policy.h"

#include <fmt/core.h>

#include "ci_tools/schemas/changes.h"
#include "ci_tools/schemas/unreadable.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

void excuse(SchemaChange& change, const std::string& kind, const std::string& reason) {
  change.excuse = kind;
  change.reason = reason;
  for (auto& finding : change.findings) {
    finding.level = Level::Note;
  }
}

bool names(const Waiver& waiver, const SchemaChange& change) {
  return change.before && change.before->schema == waiver.before &&
         (change.after ? change.after->schema == waiver.after : !waiver.after);
}

bool could_be_same(const schema::OperatorName& a, const schema::OperatorName& b) {
  return a.name == b.name && a.overload == b.overload &&
         (a.name_space.empty() || b.name_space.empty() || a.name_space == b.name_space);
}

}  // namespace

void apply_waivers(const SchemaSettings& settings, SchemaReport& report) {
  for (const auto& waiver : settings.waivers) {
    bool is_used = false;
    for (auto& change : report.changes) {
      if (names(waiver, change)) {
        excuse(change, "waived", waiver.reason);
        is_used = true;
      }
    }
    const auto name = to_string(waiver.before.name);
    const auto warn = [&](const std::string& rule, const std::string& message) {
      if (const auto level = settings.level_of(rule, Level::Warning); level != Level::Ignore) {
        report.diagnostics.push_back(
            {.place = {.file = waiver.file, .line = waiver.line, .column = 1, .end_column = 1},
             .level = level,
             .rule = rule,
             .message = message,
             .name = name});
      }
    };
    if (is_used && waiver.reason == kReasonToFillIn) {
      warn("unexplained-waiver", fmt::format("say why this break of {} is acceptable", name));
    } else if (!is_used && std::ranges::count(report.changes, name, &SchemaChange::name) != 0) {
      warn("unused-waiver",
           fmt::format("this waiver names another change to {} than the one made", name));
    } else if (!is_used) {
      warn("unused-waiver", fmt::format("this waiver for {} matches no change; delete it", name));
    }
  }
}

void excuse_unreleased(const Catalog& release, const std::string& name,
                       const SchemaSettings& settings, SchemaReport& report) {
  for (auto& change : report.changes) {
    if (!change.before || change.level() > Level::Warning) {
      continue;
    }
    const auto& wanted = change.before->schema.name;
    bool was_released = false;
    // A release may hold it in a form that cannot be read. One of unknown name counts in its file.
    bool is_safe = std::ranges::none_of(release.gaps(), [&](const CatalogGap& gap) {
      return could_be(gap, wanted) &&
             (gap.unresolved->pattern != "*" ||
              gap.unresolved->kind == schema::Unresolved::Kind::MacroCall ||
              gap.file->source().name == change.before->place.file);
    });
    for (const auto& entry : release.entries()) {
      if (!could_be_same(entry.name, wanted)) {
        continue;
      }
      was_released = true;
      const auto comparison =
          change.after && entry.is_valid
              ? compare_versions(entry.schema(), change.after->schema, settings.rules)
              : schema::Comparison{.backward = false};
      is_safe = is_safe && comparison.backward &&
                (comparison.forward || (settings.forward != Level::Error && !change.backward));
    }
    if (is_safe) {
      excuse(change, "unreleased",
             was_released ? fmt::format("it breaks no caller of {}", name)
                          : fmt::format("{} does not have this operator", name));
    }
  }
}

}  // namespace wick::ci
