#pragma once

#include <optional>
#include <string>

#include "ci_tools/logs/failure.h"

namespace wick::ci {

/// What Wick's own parser makes of a schema that PyTorch refused.
struct SchemaFix {
  std::string explanation;  ///< what is wrong
  std::string remedy;       ///< a sentence, or nothing if the fix is not clear
  std::string fixed;        ///< the whole corrected schema, likewise
};

/// For a failure that quotes a malformed schema, or an old schema and the one that broke it.
std::optional<SchemaFix> schema_fix(const Failure& failure);

}  // namespace wick::ci
