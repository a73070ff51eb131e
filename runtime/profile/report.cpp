// A profile as a table, and as a Chrome trace.

#include <unistd.h>

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>

#include "runtime/core/files.h"
#include "runtime/profile/timeline.h"

namespace wick {
namespace {

using detail::Timeline;

std::string label_of(const Timeline::Event& event) {
  return event.kind == Call::Kind::Backward ? *event.name + " (backward)" : *event.name;
}

/// In the largest of `units`, each a thousand times the one before, that gives at least 1.
std::string in_units(std::int64_t count, const std::array<const char*, 4>& units) {
  auto value = static_cast<double>(count);
  std::size_t unit = 0;
  for (; value >= 1000 && unit + 1 < units.size(); ++unit) {
    value /= 1000;
  }
  return (std::ostringstream() << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << value << ' '
                               << units.at(unit))
      .str();
}

std::string as_time(std::int64_t nanoseconds) {
  return in_units(nanoseconds, {"ns", "us", "ms", "s"});
}
std::string as_memory(std::int64_t bytes) { return in_units(bytes, {"B", "kB", "MB", "GB"}); }

std::int64_t time_of(const std::vector<std::shared_ptr<const cuda::Span>>& spans) {
  std::int64_t nanoseconds = 0;
  for (const auto& span : spans) {
    nanoseconds += span->nanoseconds();
  }
  return nanoseconds;
}

/// A Chrome trace, in which each GPU stream is a thread of its own.
class TraceWriter {
 public:
  TraceWriter(std::ostream& out, std::int64_t start) : out_(&out), start_(start) {}

  void add(int thread, const Timeline::Event& event) {
    constexpr std::array kCategories{"operator", "backward", "scope"};
    auto json = slice(event, thread, event.start, event.total.nanoseconds);
    json["cat"] = kCategories.at(static_cast<std::size_t>(event.kind));
    json["args"]["allocated_bytes"] = event.total.bytes;
    write(json);
    for (std::size_t i = 0; event.gpu && i < event.gpu->own.size(); ++i) {
      const auto& span = *event.gpu->own[i];
      json = slice(event, thread_for(span), clock_.start_of(span), span.nanoseconds());
      json["cat"] = "gpu";
      write(json);
    }
  }

 private:
  using Json = nlohmann::json;

  [[nodiscard]] Json slice(const Timeline::Event& event, int thread, std::int64_t start,
                           std::int64_t nanoseconds) const {
    Json json{{"name", label_of(event)},
              {"ph", "X"},
              {"ts", static_cast<double>(start - start_) / 1000},
              {"dur", static_cast<double>(nanoseconds) / 1000},
              {"pid", getpid()},
              {"tid", thread}};
    if (event.shapes != nullptr) {
      json["args"]["shapes"] = *event.shapes;
    }
    return json;
  }

  int thread_for(const cuda::Span& span) {
    constexpr int kPastRealThreads = 1 << 23;
    const auto number = static_cast<int>(streams_.size());
    const auto [entry, is_new] =
        streams_.try_emplace({span.device.index(), span.stream}, kPastRealThreads + number);
    if (is_new) {
      write({{"name", "thread_name"},
             {"ph", "M"},
             {"pid", getpid()},
             {"tid", entry->second},
             {"args", {{"name", span.device.str() + ", stream " + std::to_string(number)}}}});
    }
    return entry->second;
  }

  void write(const Json& json) {
    *out_ << std::exchange(separator_, ",\n")
          << json.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  std::ostream* out_;
  std::int64_t start_;
  const char* separator_ = "\n";
  cuda::SpanClock clock_;
  std::map<std::pair<int, const void*>, int> streams_;
};

}  // namespace

std::vector<ProfileRow> Profiler::rows() const {
  std::map<std::pair<std::string, std::string>, ProfileRow> groups;
  timeline_->each([&](int /*thread*/, const Timeline::Event& event) {
    auto& row = groups[{label_of(event), event.shapes != nullptr ? *event.shapes : ""}];
    ++row.calls;
    row.total_nanoseconds += event.total.nanoseconds;
    row.self_nanoseconds += event.total.nanoseconds - event.inside.nanoseconds;
    row.total_bytes += event.total.bytes;
    row.self_bytes += event.total.bytes - event.inside.bytes;
    if (event.gpu) {
      row.self_gpu_nanoseconds += time_of(event.gpu->own);
      row.total_gpu_nanoseconds += time_of(event.gpu->all);
    }
  });
  std::vector<ProfileRow> all;
  for (auto& [key, row] : groups) {
    std::tie(row.name, row.shapes) = key;
    all.push_back(row);
  }
  std::ranges::stable_sort(all, std::greater(), [](const ProfileRow& row) {
    return std::pair(row.self_gpu_nanoseconds, row.self_nanoseconds);
  });
  return all;
}

std::string Profiler::table(std::size_t most_rows) const {
  auto all = rows();
  const auto left_out = all.size() - std::min(most_rows, all.size());
  std::int64_t time = 0;
  std::int64_t gpu_time = 0;
  for (const auto& row : all) {
    time += row.self_nanoseconds;
    gpu_time += row.self_gpu_nanoseconds;
  }
  all.resize(all.size() - left_out);
  std::size_t width = 4;
  for (const auto& row : all) {
    width = std::max(width, row.name.size());
  }
  std::ostringstream out;
  const auto line = [&](const std::string& name, const std::array<std::string, 8>& cells,
                        const std::string& shapes) {
    out << name << std::string(width - name.size(), ' ');
    for (const auto& cell : std::span(cells).first(gpu_time > 0 ? 8 : 6)) {
      out << std::setw(11) << cell;
    }
    out << (shapes.empty() ? "" : "  ") << shapes << '\n';
  };
  line("name",
       {"calls", "self %", "self time", "total time", "self mem", "total mem", "self GPU",
        "total GPU"},
       timeline_->has_shapes ? "shapes" : "");
  for (const auto& row : all) {
    const auto percent = std::to_string(((100 * row.self_nanoseconds) + (time / 2)) /
                                        std::max<std::int64_t>(time, 1)) +
                         "%";
    line(row.name,
         {std::to_string(row.calls), percent, as_time(row.self_nanoseconds),
          as_time(row.total_nanoseconds), as_memory(row.self_bytes), as_memory(row.total_bytes),
          as_time(row.self_gpu_nanoseconds), as_time(row.total_gpu_nanoseconds)},
         row.shapes);
  }
  out << as_time(time) << " in all"
      << (gpu_time > 0 ? ", and " + as_time(gpu_time) + " on the GPU" : "")
      << (left_out > 0 ? ", with " + std::to_string(left_out) + " more rows\n" : "\n");
  return out.str();
}

void Profiler::save_chrome_trace(const std::string& path) const {
  write_file(path, [&](std::ostream& out) {
    out << R"({"format": 1, "displayTimeUnit": "ns", "traceEvents": [)";
    TraceWriter writer(out, timeline_->start);
    timeline_->each([&](int thread, const Timeline::Event& event) { writer.add(thread, event); });
    out << "\n]}\n";
  });
}

}  // namespace wick
