// The results of the schema commands as text. Each function returns a whole document.
#pragma once

#include <string>

#include "ci_tools/report/page.h"
#include "ci_tools/schemas/report.h"

namespace wick::ci {

std::string to_terminal(const SchemaReport& report, TerminalStyle style);
std::string to_markdown(const SchemaReport& report);
std::string to_json(const SchemaReport& report);
std::string to_sarif(const SchemaReport& report);
std::string to_junit(const SchemaReport& report);
/// GitHub Actions' workflow commands, which annotate the changed lines.
std::string to_annotations(const SchemaReport& report);

/// One schema on each line, which `wick schema diff` reads back.
std::string dump_to_text(const SchemaReport& report);
std::string dump_to_json(const SchemaReport& report);

}  // namespace wick::ci
