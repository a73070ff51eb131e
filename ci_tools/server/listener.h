// Serving HTTP, within limits of size, rate and time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ci_tools/error.h"
#include "ci_tools/server/options.h"

namespace wick::ci {

struct Incoming {
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  std::map<std::string, std::string, std::less<>> headers;  ///< by lower-case name
  std::string body;

  [[nodiscard]] std::string header(std::string_view name) const { return value_in(headers, name); }
  [[nodiscard]] std::string parameter(std::string_view name) const { return value_in(query, name); }

 private:
  static std::string value_in(const std::map<std::string, std::string, std::less<>>& all,
                              std::string_view name) {
    const auto found = all.find(name);
    return found == all.end() ? "" : found->second;
  }
};

struct Reply {
  int status = 200;
  std::string body;
  std::string type = "application/json";
};

/// Thrown by a Site to answer with an error.
class Refusal : public Error {
 public:
  Refusal(int http_status, const std::string& message) : Error(message), status(http_status) {}

  int status;
};

struct Site {
  /// Sees a request before its body is read, and returns how large that may be. It must be quick.
  std::function<std::size_t(const Incoming&)> admit;
  /// Called on several threads at once.
  std::function<Reply(const Incoming&)> answer;
  std::function<void(int status)> count;
};

/// Throws Error if `host` is no IP address.
bool is_loopback(const std::string& host);

/// Serves until SIGINT or SIGTERM, and then until the requests under way have been answered.
void listen(const ServerOptions& options, const Site& site,
            const std::function<void(const std::string& url)>& on_ready);

}  // namespace wick::ci
