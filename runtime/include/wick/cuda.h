// NVIDIA GPUs: streams, events, memory and captured graphs. `x.to("cuda")` needs none of this.
//
// Operators queue their work on the thread's current stream, and return at once. Whatever needs a
// GPU throws an Error that says why if there is none.
#pragma once

#include "wick/trace.h"

namespace wick::cuda {

/// Neither throws: without the library, a driver or a GPU, the count is 0.
WICK_API int device_count();
inline bool is_available() { return device_count() > 0; }

/// The program may free some tensors and go on.
class WICK_API OutOfMemory : public Error {
 public:
  OutOfMemory(std::string message, std::int64_t bytes) : Error(std::move(message)), bytes_(bytes) {}
  [[nodiscard]] std::int64_t requested_bytes() const { return bytes_; }

 private:
  std::int64_t bytes_;
};

/// A point in a stream's work, from `Stream::record`. Copies share it.
class WICK_API Event {
 public:
  /// Whether the work before it is done.
  [[nodiscard]] bool query() const;
  void synchronize() const;
  /// Waits for both, which must be of one GPU.
  [[nodiscard]] double milliseconds_until(const Event& later) const;

 private:
  friend class Stream;
  friend class CapturedGraph;
  Event(Device device, std::shared_ptr<void> handle)
      : device_(device), handle_(std::move(handle)) {}

  Device device_;
  std::shared_ptr<void> handle_;
};

/// Work on one stream runs in order; that of different streams may overlap. Copies share it.
class WICK_API Stream {
 public:
  /// A new one.
  explicit Stream(Device device = kCUDA);

  [[nodiscard]] Device device() const { return device_; }
  /// Its cudaStream_t, for kernels of your own.
  [[nodiscard]] void* handle() const { return handle_.get(); }

  [[nodiscard]] Event record() const;
  /// Holds back this stream's later work. The thread does not wait.
  void wait(const Event& event) const;
  void wait(const Stream& other) const { wait(other.record()); }
  void synchronize() const;

  bool operator==(const Stream&) const = default;

 private:
  friend Stream default_stream(Device device);
  friend class CapturedGraph;
  Stream(Device device, std::shared_ptr<void> handle)
      : device_(device), handle_(std::move(handle)) {}

  Device device_;
  std::shared_ptr<void> handle_;
};

WICK_API Stream default_stream(Device device = kCUDA);
WICK_API Stream current_stream(Device device = kCUDA);

/// Makes a stream this thread's current one for its GPU while it lives. Guards nest.
class WICK_API StreamGuard {
 public:
  explicit StreamGuard(Stream stream);
  ~StreamGuard();
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard(StreamGuard&&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;
  StreamGuard& operator=(StreamGuard&&) = delete;

 private:
  friend struct StreamGuards;

  Stream stream_;
  const StreamGuard* outer_;
};

/// Waits for all of the GPU's streams.
WICK_API void synchronize(Device device = kCUDA);

/// In bytes.
struct MemoryStats {
  std::int64_t allocated = 0;  ///< in tensors
  std::int64_t peak_allocated = 0;
  std::int64_t reserved = 0;  ///< taken from CUDA, which includes what is cached
};

WICK_API MemoryStats memory_stats(Device device = kCUDA);
/// Gives cached memory, pinned memory too, back to CUDA.
WICK_API void empty_cache();
/// Keeps the tensor's memory from being reused until `stream` is done with it. Wick's operators do
/// this themselves; call it for a kernel of your own.
WICK_API void record_stream(const Tensor& tensor, const Stream& stream);

/// A traced graph as one CUDA graph, so that a run costs one launch and not one for each kernel.
/// Copies share it, and their runs take turns.
class WICK_API CapturedGraph {
 public:
  /// The examples, all on one GPU, fix the sizes and dtypes. Nothing runs yet. Throws if the graph
  /// waits for the GPU, or computes on another device.
  CapturedGraph(const Graph& graph, TensorList examples);

  /// Like Graph::run under a NoGradGuard.
  std::vector<Tensor> run(TensorList inputs) const;  // NOLINT(modernize-use-nodiscard)
  std::vector<Tensor> operator()(TensorList inputs) const { return run(inputs); }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace wick::cuda
