// A report as the dashboard shows it.
#pragma once

#include "ci_tools/history/pulls.h"
#include "ci_tools/triage/report.h"

namespace wick::ci {

KeptVerdict kept_form(const Report& report, const PatternSet& patterns, const std::string& source);

/// Throws Error if this executable was built without the dashboard.
void require_dashboard();

/// The page that loads the dashboard from a server.
std::string dashboard_page();

/// One file that holds the dashboard and this report.
std::string to_html(const Report& report, const FailOn& fail_on);

}  // namespace wick::ci
