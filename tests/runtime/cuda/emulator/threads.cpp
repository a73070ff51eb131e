// A block's threads, as coroutines. A thread that never waits for another needs no switch at all:
// the next one goes on on the same stack.

#include <cuda_runtime.h>
#include <ucontext.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace emulator {
namespace {

constexpr unsigned kWarp = 32;
constexpr std::size_t kStackBytes = 128 << 10;

struct Fiber {
  ucontext_t context{};
  const void* bottom = nullptr;
  std::size_t bytes = 0;
  std::vector<char> stack;
  unsigned thread = 0;
};

/// Out of line, since the compiler takes getcontext to return twice.
[[gnu::noinline]] void fill_context(Fiber& fiber) { getcontext(&fiber.context); }

class Scheduler {
 public:
  static Scheduler& instance() {
    static auto* const one = new Scheduler;
    return *one;
  }

  void run_block(const std::function<void()>& thread) {
    body_ = &thread;
    started_ = finished_ = 0;
    while (started_ < blockDim.x || !ready_.empty()) {
      if (ready_.empty()) {
        ready_.push_back(idle_fiber());
      }
      running_ = ready_.front();
      ready_.pop_front();
      threadIdx.x = running_->thread;
      pass(main_, *running_);
    }
    if (finished_ != blockDim.x) {
      std::cerr << "emulator: some threads wait for others that will never come\n";
      std::abort();
    }
  }

  void meet(bool is_whole_block) {
    auto& waiting = is_whole_block ? at_barrier_ : in_warps_.at(threadIdx.x / kWarp);
    waiting.push_back(running_);
    if (waiting.size() == (is_whole_block ? blockDim.x : kWarp)) {
      ready_.insert(ready_.end(), waiting.rbegin(), waiting.rend());
      waiting.clear();
    }
    pass(*running_, main_);
  }

 private:
  static void work() {
    auto& self = instance();
    self.arrive(nullptr);
    while (true) {
      while (self.started_ < blockDim.x) {
        threadIdx.x = self.running_->thread = self.started_++;
        (*self.body_)();
        ++self.finished_;
      }
      self.idle_.push_back(self.running_);
      self.pass(*self.running_, self.main_);
    }
  }

  Fiber* idle_fiber() {
    if (!idle_.empty()) {
      auto* fiber = idle_.back();
      idle_.pop_back();
      return fiber;
    }
    auto& fiber = fibers_.emplace_back();
    fiber.stack.resize(kStackBytes);
    fill_context(fiber);
    fiber.bottom = fiber.context.uc_stack.ss_sp = fiber.stack.data();
    fiber.bytes = fiber.context.uc_stack.ss_size = kStackBytes;
    makecontext(&fiber.context, work, 0);  // NOLINT(cppcoreguidelines-pro-type-vararg)
    return &fiber;
  }

  void pass(Fiber& from, Fiber& to) {
    void* kept = nullptr;
    left_ = &from;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&kept, to.bottom, to.bytes);
#endif
    // The sanitizer's swapcontext would print a warning, and clear each stack's shadow.
    volatile bool is_back = false;
    getcontext(&from.context);
    if (!is_back) {
      is_back = true;
      setcontext(&to.context);
    }
    arrive(kept);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): not under the sanitizer
  void arrive([[maybe_unused]] void* kept) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(kept, &left_->bottom, &left_->bytes);
#endif
  }

  Fiber main_;
  Fiber* running_ = nullptr;
  Fiber* left_ = nullptr;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
  std::deque<Fiber*> ready_;
  std::vector<Fiber*> at_barrier_;
  std::array<std::vector<Fiber*>, 32> in_warps_;
  const std::function<void()>* body_ = nullptr;
  unsigned started_ = 0;
  unsigned finished_ = 0;
};

}  // namespace

void run_grid(dim3 grid, dim3 block, const std::function<void()>& thread) {
  blockDim = block;
  // Backwards, so that nothing can come to rely on the obvious order.
  for (auto y = grid.y; y-- > 0;) {
    for (auto x = grid.x; x-- > 0;) {
      blockIdx = dim3(x, y);
      Scheduler::instance().run_block(thread);
    }
  }
}

void meet(bool is_whole_block) { Scheduler::instance().meet(is_whole_block); }

cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread) {
  if (config.gridDim.x == 0 || config.gridDim.y == 0 || config.gridDim.y > 65535 ||
      config.blockDim.x == 0 || config.blockDim.x > 1024) {
    return cudaErrorInvalidValue;
  }
  return enqueue(config.stream, [config, thread = std::move(thread)] {
    run_grid(config.gridDim, config.blockDim, thread);
  });
}

}  // namespace emulator
