#include "ci_tools/logs/window.h"

#include <utility>

namespace wick::ci {

void Window::push(std::string_view raw, bool is_plain) {
  const auto clean = cleaner_.clean(raw, is_plain, found_);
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

Window Window::copy(LineNumber from, LineNumber to) const {
  Window part;
  part.first_ = from;
  part.text_ = text(from, to);
  part.lines_.assign(lines_.begin() + (from - first_), lines_.begin() + (to - first_));
  for (auto& copied : part.lines_) {
    copied.offset -= line(from).offset;
  }
  return part;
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

std::vector<Marker> Window::take_markers() {
  auto taken = std::move(markers_.front());
  markers_.pop_front();
  return taken;
}

}  // namespace wick::ci
