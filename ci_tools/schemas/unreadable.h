// Tells an operator that is gone from one that can no longer be read.
//
// Large projects always have some declarations of unknown name. If those could account for any
// operator, no removal would ever be reported. So one accounts for an operator only if it has the
// operator's name, or if the change gives a reason to think so.
#pragma once

#include <map>
#include <string>

#include "ci_tools/schemas/catalog.h"

namespace wick::ci {

/// Whether what is known of the gap's namespace and name fits.
bool could_be(const CatalogGap& gap, const schema::OperatorName& name);

class Unreadable {
 public:
  Unreadable(const Catalog& before, const Catalog& after);

  /// The place on the new side that may now declare `gone`, if there is one.
  const CatalogGap* successor(const CatalogEntry& gone);

 private:
  [[nodiscard]] bool is_changed(const std::string& key) const;
  bool is_still_mentioned(const CatalogEntry& gone);
  const std::string& text_of(const ScannedFile& file);

  const Catalog* before_;
  const Catalog* after_;
  std::set<const CatalogGap*> new_gaps_;
  std::map<const ScannedFile*, std::string> texts_;
  FileReader reader_;
};

}  // namespace wick::ci
