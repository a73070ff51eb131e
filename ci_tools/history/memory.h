#pragma once

#include <map>
#include <mutex>

#include "ci_tools/history/history.h"

namespace wick::ci {

/// What services have said that will not change, kept in the history so that it is asked only once.
/// Thread-safe, while nothing else uses the history.
class Memory {
 public:
  explicit Memory(History& history) : database_(&history.database()) {}

  [[nodiscard]] std::optional<std::string> recall(const std::string& name);

  /// It reaches the history at the next `flush`.
  void keep(const std::string& name, std::string answer);
  void flush();

  /// The compressed log whose id is kept under `name`.
  [[nodiscard]] std::optional<std::string> recall_log(const std::string& name);

 private:
  Database* database_;
  std::mutex lock_;
  std::map<std::string, std::string> unwritten_;
};

}  // namespace wick::ci
