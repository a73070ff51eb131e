// A profile as a table, and as a Chrome trace.

#include <unistd.h>

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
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
  });
  std::vector<ProfileRow> all;
  for (auto& [key, row] : groups) {
    std::tie(row.name, row.shapes) = key;
    all.push_back(row);
  }
  std::ranges::stable_sort(all, std::greater(), &ProfileRow::self_nanoseconds);
  return all;
}

std::string Profiler::table(std::size_t most_rows) const {
  auto all = rows();
  const auto left_out = all.size() - std::min(most_rows, all.size());
  std::int64_t time = 0;
  for (const auto& row : all) {
    time += row.self_nanoseconds;
  }
  all.resize(all.size() - left_out);
  std::size_t width = 4;
  for (const auto& row : all) {
    width = std::max(width, row.name.size());
  }
  std::ostringstream out;
  const auto line = [&](const std::string& name, const std::array<std::string, 6>& cells,
                        const std::string& shapes) {
    out << name << std::string(width - name.size(), ' ');
    for (const auto& cell : cells) {
      out << std::setw(11) << cell;
    }
    out << (shapes.empty() ? "" : "  ") << shapes << '\n';
  };
  line("name", {"calls", "self %", "self time", "total time", "self mem", "total mem"},
       timeline_->has_shapes ? "shapes" : "");
  for (const auto& row : all) {
    const auto percent = std::to_string(((100 * row.self_nanoseconds) + (time / 2)) /
                                        std::max<std::int64_t>(time, 1)) +
                         "%";
    line(row.name,
         {std::to_string(row.calls), percent, as_time(row.self_nanoseconds),
          as_time(row.total_nanoseconds), as_memory(row.self_bytes), as_memory(row.total_bytes)},
         row.shapes);
  }
  out << as_time(time) << " in all"
      << (left_out > 0 ? ", with " + std::to_string(left_out) + " more rows\n" : "\n");
  return out.str();
}

void Profiler::save_chrome_trace(const std::string& path) const {
  using Json = nlohmann::json;
  constexpr std::array kCategories{"operator", "backward", "scope"};
  write_file(path, [&](std::ostream& out) {
    const char* separator = "\n";
    out << R"({"format": 1, "displayTimeUnit": "ns", "traceEvents": [)";
    timeline_->each([&](int thread, const Timeline::Event& event) {
      Json json{{"name", label_of(event)},
                {"cat", kCategories.at(static_cast<std::size_t>(event.kind))},
                {"ph", "X"},
                {"ts", static_cast<double>(event.start - timeline_->start) / 1000},
                {"dur", static_cast<double>(event.total.nanoseconds) / 1000},
                {"pid", getpid()},
                {"tid", thread},
                {"args", {{"allocated_bytes", event.total.bytes}}}};
      if (event.shapes != nullptr) {
        json["args"]["shapes"] = *event.shapes;
      }
      out << std::exchange(separator, ",\n")
          << json.dump(-1, ' ', false, Json::error_handler_t::replace);
    });
    out << "\n]}\n";
  });
}

}  // namespace wick
