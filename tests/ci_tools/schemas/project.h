#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace wick::ci {

/// A git repository in the test's folder.
class SchemaProject : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    must(
        R"(git config --global user.name example; git config --global user.email example@example.com
            git config --global gc.autoDetach false
            git config --global protocol.file.allow always; git init -q -b main
            git config uploadpack.allowFilter true; echo '.*' >.git/info/exclude)");
  }

  /// Writes a C++ file whose library "n" has these statements.
  void library(std::string_view name, const std::string& body) const {
    write(name, "TORCH_LIBRARY_FRAGMENT(n, m) {\n" + body + "\n}\n");
  }

  static std::string def(const std::string& schema) { return "m.def(\"" + schema + "\");\n"; }

  void commit() const { must("git add -A && git commit -qm change"); }

  [[nodiscard]] nlohmann::json json(const std::string& command) const {
    return nlohmann::json::parse(run("wick schema " + command + " --format json").out);
  }

  /// The exit status, then each diagnostic's rule and each change as "operator rule...".
  [[nodiscard]] std::string outcome(const std::string& command = "check") const {
    const auto ran = run("wick schema " + command + " --format json");
    auto out = std::to_string(ran.status);
    if (ran.status == 2) {
      return out + "; " + ran.err;
    }
    const auto report = nlohmann::json::parse(ran.out);
    for (const auto& diagnostic : report["diagnostics"]) {
      out += "; " + diagnostic["rule"].get<std::string>();
    }
    for (const auto& change : report.value("changes", nlohmann::json::array())) {
      out += "; " + change["operator"].get<std::string>();
      for (const auto& finding : change["findings"]) {
        out += " " + finding["rule"].get<std::string>();
      }
    }
    return out;
  }
};

}  // namespace wick::ci
