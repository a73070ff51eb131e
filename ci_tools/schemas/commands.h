// The four schema commands. Each throws Error if it cannot give a complete answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci_tools/input/workers.h"
#include "ci_tools/schemas/report.h"

namespace wick::ci {

/// An empty string asks for the default.
struct SchemaRequest {
  std::vector<std::string> paths = {};
  std::string repository = {};
  std::string base = {};
  std::string head = {};
  std::string released = {};
  std::string config = {};
  std::optional<schema::RuleSet> rules = {};
  bool fix = false;
};

SchemaReport lint_schemas(const SchemaRequest& request, const Workers& workers);
SchemaReport dump_schemas(const SchemaRequest& request, const Workers& workers);
SchemaReport diff_schemas(const SchemaRequest& request, const Workers& workers);
SchemaReport check_schemas(const SchemaRequest& request, const Workers& workers);

}  // namespace wick::ci
