#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "ci_tools/error.h"
#include "ci_tools/net/http.h"

namespace wick::ci {

/// A look-up or a write that did not succeed. The message is a phrase that names the cause.
class CallError : public Error {
 public:
  explicit CallError(const std::string& message, int http_status = 0)
      : Error(message), status(http_status) {}

  [[nodiscard]] bool is_gone() const { return status == 404 || status == 410; }

  int status;  ///< 0 if there was no answer
};

struct TrafficLimits {
  int calls = 300;
  unsigned connections = 20;
  int wait_seconds = 120;  ///< in all, for one service's rate limits
};

/// What all the requests of one command share: the budget, the connections and the progress.
class Traffic {
 public:
  explicit Traffic(TrafficLimits limits) : limits_(limits) {}

  [[nodiscard]] const TrafficLimits& limits() const { return limits_; }
  [[nodiscard]] int calls() const { return calls_; }
  [[nodiscard]] int calls_left() const { return limits_.calls - reserved_ - calls_; }

  /// Counts a call. Throws CallError if the budget has none left.
  void spend();
  /// Keeps this many calls back from the budget, for later steps.
  void reserve(int calls) { reserved_ = calls; }

  /// Runs `use` once a connection is free.
  Response with_client(const std::function<Response(HttpClient&)>& use);

  /// Calls `task` with each index below `count`, as many at once as there are connections.
  void each(std::size_t count, const std::function<void(std::size_t)>& task) const;
  void together(const std::vector<std::function<void()>>& tasks) const;

  /// Masks this text in messages and logs. Call it before any request.
  void add_secret(const std::string& secret);
  void mask(std::string& text) const;

  /// What is being done, for whoever shows progress. It must be a literal.
  void set_stage(const char* stage) { stage_ = stage; }
  [[nodiscard]] const char* stage() const { return stage_; }

  /// Told of a wait that the user would otherwise wonder about.
  std::function<void(const std::string&)> on_wait = [](const std::string& /*message*/) {};

 private:
  TrafficLimits limits_;
  std::atomic<int> calls_ = 0;
  std::atomic<int> reserved_ = 0;
  std::atomic<const char*> stage_ = "Starting";
  std::vector<std::string> secrets_;
  std::mutex lock_;
  std::condition_variable freed_;
  unsigned busy_ = 0;
  std::vector<HttpClient> idle_;
};

}  // namespace wick::ci
