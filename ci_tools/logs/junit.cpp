#include "ci_tools/logs/junit.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <span>

#include "ci_tools/error.h"
#include "ci_tools/logs/fold.h"
#include "ci_tools/logs/sign.h"
#include "ci_tools/logs/test_names.h"
#include "ci_tools/text/secrets.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxTextSize = 4096;
constexpr int kMaxDepth = 100;

/// Turns offsets, given in rising order, into line numbers.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  LineNumber line_at(std::ptrdiff_t offset) {
    const auto end = std::clamp(static_cast<std::size_t>(offset), counted_, text_.size());
    line_ += std::ranges::count(text_.substr(counted_, end - counted_), '\n');
    counted_ = end;
    return line_;
  }

 private:
  std::string_view text_;
  std::size_t counted_ = 0;
  LineNumber line_ = 1;
};

std::string clipped(std::string text) {
  mask_secrets(text);
  const auto begin = std::min(text.find_first_not_of(" \t\n"), text.size());
  return shorten(text.substr(begin, text.find_last_not_of(" \t\n") + 1 - begin), kMaxTextSize);
}

Failure read_failure(pugi::xml_node problem, LineCounter& lines) {
  const auto test = problem.parent();
  const std::string suite = test.attribute("classname").value();
  const std::string name = test.attribute("name").value();
  Failure failure;
  failure.kind = Kind::Test;
  failure.pattern = "junit.xml";
  failure.test = suite.empty() || name.starts_with(suite) ? name : suite + "." + name;
  failure.file = test.attribute("file").value();
  failure.source_line = test.attribute("line").as_int();
  failure.excerpt = clipped(problem.text().get());
  failure.message = clipped(problem.attribute("message").value());
  if (failure.message.empty()) {  // the body, up to its stack trace
    failure.message = failure.excerpt.substr(
        0, std::min(failure.excerpt.find("\n\tat "), failure.excerpt.find("\n    at ")));
  }
  failure.text = failure.message.empty() ? failure.test : lines_of(failure.message).front();
  failure.line = failure.first_line = failure.excerpt_line = lines.line_at(problem.offset_debug());
  failure.last_line =
      failure.line + std::ranges::count(std::string_view(problem.text().get()), '\n');
  sign(failure);
  mask_secrets(failure);
  return failure;
}

class Walker : public pugi::xml_tree_walker {
 public:
  explicit Walker(std::string_view xml) : lines_(xml) {}

  // Surefire's <flakyFailure> and <rerunFailure> are earlier tries, not results.
  bool for_each(pugi::xml_node& node) override {
    if (depth() > kMaxDepth) {
      throw LimitError(fmt::format("its elements nest more than {} deep", kMaxDepth));
    }
    if (is_one_of<std::string_view>(node.name(), {"failure", "error"}) &&
        is_one_of<std::string_view>(node.parent().name(), {"testcase", "testsuite"})) {
      if (failures_.size() == kMaxFailures) {
        return false;
      }
      failures_.push_back(read_failure(node, lines_));
    }
    return true;
  }

  std::vector<Failure> take() { return std::move(failures_); }

 private:
  LineCounter lines_;
  std::vector<Failure> failures_;
};

}  // namespace

bool looks_like_junit(std::string_view start) {
  consume(start, kByteOrderMark);
  while (true) {
    start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
    const auto end = start.find(start.starts_with("<!--") ? "-->" : ">");
    if (!(start.starts_with("<?") || start.starts_with("<!")) || end == npos) {
      return start.starts_with("<testsuite");
    }
    start.remove_prefix(start.find('>', end) + 1);
  }
}

Findings read_junit(std::string_view xml) {
  pugi::xml_document document;
  if (const auto result = document.load_buffer(xml.data(), xml.size()); !result) {
    throw Error(fmt::format("it is not well-formed XML: line {}: {}",
                            LineCounter(xml).line_at(result.offset), result.description()));
  }
  Walker walker(xml);
  Findings findings;
  if (!document.traverse(walker)) {
    findings.incomplete = "it holds too many errors to keep them all";
  }
  findings.failures = walker.take();
  fold_repeats(findings.failures);
  return findings;
}

void merge_report(Findings& log, Findings report) {
  auto& failures = log.failures;
  log.incomplete = log.incomplete.empty() ? report.incomplete : log.incomplete;
  if (report.failures.empty()) {
    return;
  }
  // A lone guess was at the failure that the report now names.
  if (failures.size() == 1 && failures[0].is_guess()) {
    failures.clear();
  }
  const auto from_log = failures.size();
  for (auto& reported : report.failures) {
    const auto shown = std::span(failures).first(from_log);
    const auto same = std::ranges::find_if(
        shown, [&](const Failure& failure) { return same_test(failure.test, reported.test); });
    if (same == shown.end()) {
      failures.push_back(std::move(reported));
    } else if (!same->specific) {
      *same = std::move(reported);
    }
  }
  std::erase_if(failures, [](const Failure& failure) {
    return failure.loose_end && failure.kind == Kind::Test;  // the count that did not add up
  });
}

}  // namespace wick::ci
