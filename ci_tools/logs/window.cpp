#include "ci_tools/logs/window.h"

#include <utility>

namespace wick::ci {

void Window::push(std::string_view raw) {
  const auto clean = cleaner_.clean(raw, found_);
  Line added{.offset = static_cast<std::uint32_t>(text_.size()),
             .annotated = clean.annotated,
             .red = clean.red,
             .has_marker = !found_.empty()};
  if (added.has_marker) {
    markers_.push_back(std::exchange(found_, {}));
  }
  if (clean.continues && !lines_.empty()) {  // the whole text moves to this line
    added.offset = lines_.back().offset;
    lines_.back().length = 0;
    text_.pop_back();
  }
  text_.append(clean.text);
  if (const auto length = text_.size() - added.offset; length > kMaxLineLength) {
    constexpr std::string_view kGap = " ... ";
    text_.replace(added.offset + (kMaxLineLength * 3 / 4), length - kMaxLineLength + kGap.size(),
                  kGap);
  }
  added.length = static_cast<std::uint16_t>(text_.size() - added.offset);
  text_.push_back('\n');
  lines_.push_back(added);
}

void Window::drop_before(LineNumber number) {
  if (number <= first_) {
    return;
  }
  const auto bytes = line(number).offset;
  lines_.erase(lines_.begin(), lines_.begin() + (number - first_));
  for (auto& kept : lines_) {
    kept.offset -= bytes;
  }
  text_.erase(0, bytes);
  first_ = number;
}

std::string_view Window::text(LineNumber from, LineNumber to) const {
  const auto offset = [&](LineNumber n) { return n == end() ? text_.size() : line(n).offset; };
  return std::string_view(text_).substr(offset(from), offset(to) - offset(from));
}

std::vector<Marker> Window::take_markers() {
  auto taken = std::move(markers_.front());
  markers_.pop_front();
  return taken;
}

}  // namespace wick::ci
