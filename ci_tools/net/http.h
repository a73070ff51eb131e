// One HTTP exchange, through libcurl.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

/// An http or https address, taken apart by the library that will connect to it.
struct Url {
  std::string host;    ///< in lower case
  std::string origin;  ///< "https://host:443"
  std::string path;    ///< with "." and ".." resolved
  std::string fragment;
};

std::optional<Url> parse_url(const std::string& text);

/// `text` as one segment of a path, or one value of a query.
std::string url_escape(std::string_view text);
std::string url_unescape(const std::string& text);

struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers = {};
  std::string login = {};  ///< "user:password", for basic authentication
  std::string body = {};
  /// Takes the body of a successful answer, piece by piece, in place of `Response::body`.
  std::function<void(std::string_view)> sink = {};
};

struct Response {
  int status = 0;                                           ///< 0 if no whole answer came
  std::string problem;                                      ///< why not
  std::map<std::string, std::string, std::less<>> headers;  ///< by lower-case name
  std::string body;
  std::string redirect;  ///< a whole address; it is not followed

  [[nodiscard]] bool is_success() const { return status / 100 == 2; }
  [[nodiscard]] std::string header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

/// Keeps connections open between requests. For one thread at a time.
class HttpClient {
 public:
  HttpClient();

  /// Throws what the sink throws, and Error if the body is past the limit.
  Response send(const Request& request);

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace wick::ci
