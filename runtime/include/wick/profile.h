// Watching what the runtime does: callbacks, debug information and the profiler.
#pragma once

#include "wick/dispatch.h"

namespace wick {

/// What a callback is called around. It is valid during the callback.
struct Call {
  enum class Kind : std::uint8_t { Operator, Backward, Scope };

  Kind kind = Kind::Operator;
  std::string_view name;
  const Operator* op = nullptr;  ///< for Kind::Operator
  ArrayRef<IValue> inputs;       ///< empty unless a callback needs them
};

/// Operators that a callback calls are not watched.
struct Callback {
  std::function<void(const Call&)> start = {};
  /// Called if `start` was, even when the operator throws. It must not throw.
  std::function<void(const Call&)> end = {};
  bool needs_inputs = false;
  double sampling_rate = 1;  ///< the share of calls, picked at random, that it sees
};

enum class Threads : std::uint8_t {
  This,  ///< with the work that it hands to `parallel_for`
  All,
};

/// Keeps a callback in force. Destroy it on the thread that made it. A callback for all threads may
/// still be running on another one afterwards, so let it own what it uses.
class WICK_API CallbackGuard {
 public:
  explicit CallbackGuard(Callback callback, Threads threads = Threads::This);
  ~CallbackGuard();
  CallbackGuard(const CallbackGuard&) = delete;
  CallbackGuard(CallbackGuard&&) = delete;
  CallbackGuard& operator=(const CallbackGuard&) = delete;
  CallbackGuard& operator=(CallbackGuard&&) = delete;

 private:
  std::shared_ptr<detail::CallbackEntry> entry_;
  Threads threads_;
};

/// Shows its lifetime to callbacks and the profiler, under `name`.
class WICK_API RecordScope {
 public:
  explicit RecordScope(std::string_view name, ArrayRef<IValue> inputs = {});

 private:
  std::string name_;
  std::optional<detail::Observation> observation_;
};

/// Attaches a value to this thread's work, in `parallel_for` and the backward pass too. Guards
/// nest.
class WICK_API DebugInfoGuard {
 public:
  DebugInfoGuard(std::string key, IValue value);
  ~DebugInfoGuard();
  DebugInfoGuard(const DebugInfoGuard&) = delete;
  DebugInfoGuard(DebugInfoGuard&&) = delete;
  DebugInfoGuard& operator=(const DebugInfoGuard&) = delete;
  DebugInfoGuard& operator=(DebugInfoGuard&&) = delete;

 private:
  friend IValue debug_info(std::string_view key);

  std::string key_;
  IValue value_;
  const DebugInfoGuard* outer_;
};

/// The innermost guard's value for `key`, or None.
WICK_API IValue debug_info(std::string_view key);

struct ProfilerOptions {
  bool record_shapes = false;
  Threads threads = Threads::This;
};

/// The calls of one name; and, if they are recorded, with inputs of the same sizes.
struct ProfileRow {
  std::string name;
  std::string shapes;
  std::int64_t calls = 0;
  // "Self" leaves out the calls inside.
  std::int64_t self_nanoseconds = 0;
  std::int64_t total_nanoseconds = 0;
  std::int64_t self_bytes = 0;  ///< allocated for tensors
  std::int64_t total_bytes = 0;
  // What the work that it queued took on a GPU.
  std::int64_t self_gpu_nanoseconds = 0;
  std::int64_t total_gpu_nanoseconds = 0;
};

/// Records the calls that start and end between its construction and `stop`.
class WICK_API Profiler {
 public:
  explicit Profiler(ProfilerOptions options = {});
  void stop() { guard_.reset(); }

  /// The greatest self time first; that on a GPU counts before that of the thread. These three wait
  /// for the GPU work that they report.
  [[nodiscard]] std::vector<ProfileRow> rows() const;
  [[nodiscard]] std::string table(std::size_t most_rows = 30) const;
  /// For Perfetto or chrome://tracing.
  void save_chrome_trace(const std::string& path) const;

 private:
  std::shared_ptr<detail::Timeline> timeline_;
  std::optional<CallbackGuard> guard_;
};

}  // namespace wick
