// A list of callbacks never changes: adding or removing one makes another list. So a call that is
// being watched holds on to its lists, and takes no lock.

#include <algorithm>
#include <mutex>
#include <random>

#include "runtime/core/check.h"
#include "runtime/core/thread.h"

namespace wick {
namespace detail {

struct CallbackEntry {
  Callback callback;
  std::atomic<bool> is_removed = false;
};

struct CallbackList {
  std::vector<std::shared_ptr<CallbackEntry>> entries;
};

constinit std::atomic<std::int32_t> callback_count = 0;

}  // namespace detail

namespace {

using detail::CallbackEntry;
using List = std::shared_ptr<const detail::CallbackList>;

/// One for each bit of a mask.
constexpr std::size_t kMostCallbacks = 64;

struct Global {
  std::mutex mutex;
  List list;
  std::atomic<bool> has_any = false;
  std::atomic<std::uint64_t> version = 0;
};

Global& global() {
  static auto* const only = new Global;  // outlives guards that are destroyed at exit
  return *only;
}

List global_list() {
  auto& all = global();
  if (!all.has_any.load(std::memory_order_acquire)) {
    return nullptr;
  }
  thread_local std::pair<std::uint64_t, List> known;
  if (known.first != all.version.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(all.mutex);
    known = {all.version.load(), all.list};
  }
  return known.second;
}

/// Removes `entry` if the list has it, and adds it otherwise. An empty list is null.
void toggle(List& list, const std::shared_ptr<CallbackEntry>& entry) {
  auto changed = list ? *list : detail::CallbackList();
  if (std::erase(changed.entries, entry) == 0 && !entry->is_removed) {
    require(changed.entries.size() < kMostCallbacks, "only ", kMostCallbacks,
            " callbacks can be in force");
    changed.entries.push_back(entry);
  }
  list = changed.entries.empty() ? nullptr
                                 : std::make_shared<detail::CallbackList>(std::move(changed));
}

void toggle(Threads threads, const std::shared_ptr<CallbackEntry>& entry) {
  if (threads == Threads::This) {
    toggle(thread_context().callbacks, entry);
    return;
  }
  auto& all = global();
  const std::scoped_lock lock(all.mutex);
  toggle(all.list, entry);
  all.version.fetch_add(1, std::memory_order_release);
  all.has_any.store(all.list != nullptr, std::memory_order_release);
}

bool is_sampled(double rate) {
  thread_local std::minstd_rand random(std::random_device{}());
  return static_cast<double>(random()) <= rate * std::minstd_rand::max();
}

}  // namespace

detail::Observation::Observation() {
  const auto& context = thread_context();
  if (context.is_in_callback) {
    return;
  }
  groups_[0].list = global_list();
  groups_[1].list = context.callbacks;
  for (auto& group : groups_) {
    const auto count = group.list ? group.list->entries.size() : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto& callback = group.list->entries[i]->callback;
      if (callback.sampling_rate >= 1 || is_sampled(callback.sampling_rate)) {
        group.chosen |= std::uint64_t{1} << i;
        needs_inputs_ = needs_inputs_ || callback.needs_inputs;
      }
    }
  }
}

void detail::Observation::start(std::string_view name, const Operator* op, bool is_backward) {
  name_ = name;
  op_ = op;
  is_backward_ = is_backward;
  const auto seen = call();
  const ValueGuard guard(thread_context().is_in_callback, true);
  for (auto& group : groups_) {
    for (auto left = group.chosen; left != 0; left &= left - 1) {
      const auto index = static_cast<std::size_t>(std::countr_zero(left));
      if (const auto& start = group.list->entries[index]->callback.start) {
        start(seen);
      }
      group.started |= std::uint64_t{1} << index;
    }
  }
}

detail::Observation::~Observation() {
  const auto seen = call();
  const ValueGuard guard(thread_context().is_in_callback, true);
  for (auto* group : {&groups_.back(), &groups_.front()}) {
    while (group->started != 0) {
      const auto index = static_cast<std::size_t>(63 - std::countl_zero(group->started));
      group->started ^= std::uint64_t{1} << index;
      if (const auto& entry = *group->list->entries[index];
          entry.callback.end && !entry.is_removed) {
        entry.callback.end(seen);
      }
    }
  }
}

Call detail::Observation::call() const {
  const auto other = is_backward_ ? Call::Kind::Backward : Call::Kind::Scope;
  return {.kind = op_ != nullptr ? Call::Kind::Operator : other,
          .name = name_,
          .op = op_,
          .inputs = inputs};
}

CallbackGuard::CallbackGuard(Callback callback, Threads threads)
    : entry_(std::make_shared<CallbackEntry>(std::move(callback))), threads_(threads) {
  const auto rate = entry_->callback.sampling_rate;
  require(rate >= 0 && rate <= 1, "a callback's sampling_rate must be from 0 to 1, not ", rate);
  toggle(threads, entry_);
  ++detail::callback_count;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only adding a callback can be refused
CallbackGuard::~CallbackGuard() {
  --detail::callback_count;
  entry_->is_removed = true;
  toggle(threads_, entry_);
}

RecordScope::RecordScope(std::string_view name, ArrayRef<IValue> inputs) {
  if (detail::is_watched()) {
    name_ = name;
    auto& observation = observation_.emplace();
    if (observation.needs_inputs()) {
      observation.inputs = inputs.vec();
    }
    observation.start(name_, nullptr);
  }
}

DebugInfoGuard::DebugInfoGuard(std::string key, IValue value)
    : key_(std::move(key)),
      value_(std::move(value)),
      outer_(std::exchange(thread_context().debug_info, this)) {}

DebugInfoGuard::~DebugInfoGuard() { thread_context().debug_info = outer_; }

IValue debug_info(std::string_view key) {
  const auto* guard = thread_context().debug_info;
  while (guard != nullptr && guard->key_ != key) {
    guard = guard->outer_;
  }
  return guard != nullptr ? guard->value_ : IValue();
}

}  // namespace wick
