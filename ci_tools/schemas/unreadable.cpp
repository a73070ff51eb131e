#include "ci_tools/schemas/unreadable.h"

#include <tuple>

#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

/// A name with fewer known letters than this says next to nothing.
constexpr std::ptrdiff_t kTellingLetters = 3;

auto identity_of(const CatalogGap& gap) {
  return std::tuple(gap.file->source().key, gap.unresolved->pattern, gap.unresolved->reason);
}

}  // namespace

bool could_be(const CatalogGap& gap, const schema::OperatorName& name) {
  return (gap.name_space.empty() || name.name_space.empty() || gap.name_space == name.name_space) &&
         glob_match(gap.unresolved->pattern,
                    to_string(schema::OperatorName{.name = name.name, .overload = name.overload}));
}

Unreadable::Unreadable(const Catalog& before, const Catalog& after)
    : before_(&before), after_(&after) {
  std::map<decltype(identity_of({})), int> surplus;
  std::map<std::string, int> moved;  // by pattern and reason, from files that are gone
  for (const auto& gap : before.gaps()) {
    if (after.files().contains(gap.file->source().key)) {
      --surplus[identity_of(gap)];
    } else {
      ++moved[gap.unresolved->pattern + gap.unresolved->reason];
    }
  }
  for (const auto& gap : after.gaps()) {
    if (++surplus[identity_of(gap)] > 0 &&
        --moved[gap.unresolved->pattern + gap.unresolved->reason] < 0) {
      new_gaps_.insert(&gap);
    }
  }
}

const CatalogGap* Unreadable::successor(const CatalogEntry& gone) {
  const CatalogGap* any = nullptr;
  for (const auto& gap : after_->gaps()) {
    if (!could_be(gap, gone.name)) {
      continue;
    }
    const auto& pattern = gap.unresolved->pattern;
    const auto& key = gap.file->source().key;
    const bool is_near =
        key == gone.file->source().key || !after_->files().contains(gone.file->source().key);
    const bool is_telling = std::ranges::count_if(pattern, is_alnum) >= kTellingLetters;
    if (!contains(pattern, "*") || (is_telling && is_changed(key)) ||
        (new_gaps_.contains(&gap) && (is_near || !gap.unresolved->is_doubtful))) {
      return &gap;
    }
    any = any == nullptr || is_near ? &gap : any;
  }
  return any != nullptr && is_still_mentioned(gone) ? any : nullptr;
}

bool Unreadable::is_changed(const std::string& key) const {
  const auto old = before_->files().find(key);
  return old == before_->files().end() || old->second->text() != after_->files().at(key)->text();
}

/// Whether the change has written the name somewhere that it was not, such as in a table.
bool Unreadable::is_still_mentioned(const CatalogEntry& gone) {
  const auto& name = gone.name.name;
  const auto mentions = [&](const Catalog& side, const Catalog& other) {
    std::ptrdiff_t count = 0;
    for (const auto& [key, file] : side.files()) {
      const auto twin = other.files().find(key);
      if (twin != other.files().end() && twin->second == file) {
        continue;
      }
      const auto all =
          static_cast<std::ptrdiff_t>(count_mentions(file->source().kind, text_of(*file), name));
      const auto declared =
          std::ranges::count_if(file->findings().declarations, [&](const schema::Declaration& d) {
            const std::string_view text = d.text.text();
            return contains_word(text, name);
          });
      count += std::max<std::ptrdiff_t>(all - declared, 0);
    }
    return count;
  };
  return mentions(*after_, *before_) > mentions(*before_, *after_);
}

const std::string& Unreadable::text_of(const ScannedFile& file) {
  if (!file.text().empty()) {
    return file.text();
  }
  const auto [entry, is_new] = texts_.try_emplace(&file);
  if (is_new && file.source().kind != schema::SourceKind::Dump) {
    entry->second = reader_.read(file.source());
  }
  return entry->second;
}

}  // namespace wick::ci
