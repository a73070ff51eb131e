#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "runtime/core/thread.h"
#include "runtime/profile/timeline.h"

namespace wick {
namespace {

using detail::Timeline;

std::int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Timeline::Track& own_track(Timeline& timeline) {
  thread_local std::pair<std::uint64_t, Timeline::Track*> last;
  if (last.second == nullptr || last.first != timeline.number) {
    const std::scoped_lock lock(timeline.mutex);
    const auto found = std::ranges::find(timeline.tracks, gettid(), &Timeline::Track::thread);
    last = {timeline.number,
            found != timeline.tracks.end() ? &*found : &timeline.tracks.emplace_back(gettid())};
  }
  return *last.second;
}

const std::string* kept(Timeline::Track& track, std::string_view text) {
  const auto found = track.texts.find(text);
  return &*(found != track.texts.end() ? found : track.texts.emplace(text).first);
}

/// "[2, 3], [3]": the sizes of each tensor.
void add_shapes(ArrayRef<IValue> inputs, std::string& text) {
  for (const auto& input : inputs) {
    if (input.kind() == IValue::Kind::List) {
      add_shapes(input.to_list(), text);
    } else if (input.kind() == IValue::Kind::Tensor && input.to_tensor().defined()) {
      text += text.empty() ? "[" : ", [";
      for (const auto size : input.to_tensor().impl().sizes) {
        text += (text.back() == '[' ? "" : ", ") + std::to_string(size);
      }
      text += ']';
    }
  }
}

void open(Timeline& timeline, const Call& call) {
  auto& track = own_track(timeline);
  const std::string* shapes = nullptr;
  if (timeline.has_shapes) {
    std::string text;
    add_shapes(call.inputs, text);
    shapes = kept(track, text);
  }
  track.open.push_back({.name = call.op != nullptr ? &call.op->name() : kept(track, call.name),
                        .shapes = shapes,
                        .kind = call.kind,
                        .start = 0,
                        .total = {.bytes = -thread_counts.allocated_bytes},
                        .inside = {},
                        .first_span = cuda::start_timing()});
  track.open.back().start = now();
}

void close(Timeline& timeline) {
  const auto end = now();
  auto& track = own_track(timeline);
  auto event = track.open.back();
  track.open.pop_back();
  event.total.nanoseconds = end - event.start;
  event.total.bytes += thread_counts.allocated_bytes;
  event.gpu = cuda::stop_timing(event.first_span, timeline.number);
  if (!track.open.empty()) {
    track.open.back().inside.nanoseconds += event.total.nanoseconds;
    track.open.back().inside.bytes += event.total.bytes;
  }
  const std::scoped_lock lock(track.mutex);
  track.events.push_back(std::move(event));
}

}  // namespace

Profiler::Profiler(ProfilerOptions options) : timeline_(std::make_shared<Timeline>()) {
  static std::atomic<std::uint64_t> last_number = 0;
  timeline_->number = ++last_number;
  timeline_->start = now();
  timeline_->has_shapes = options.record_shapes;
  guard_.emplace(
      Callback{.start = [timeline = timeline_](const Call& call) { open(*timeline, call); },
               .end = [timeline = timeline_](const Call& /*call*/) { close(*timeline); },
               .needs_inputs = options.record_shapes},
      options.threads);
}

}  // namespace wick
