#include "ci_tools/logs/escapes.h"

#include "ci_tools/text/search.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

constexpr char kEscape = '\x1b';

bool is_parameter(char c) { return c >= ' ' && c <= '?'; }

class Terminal {
 public:
  Terminal(std::string_view line, std::string& out) : rest_(line), out_(&out) {}

  bool render() {
    out_->clear();
    while (!rest_.empty()) {
      const auto plain = rest_[0] == kEscape ? 0 : std::min(find_special(rest_), rest_.size());
      write(rest_.substr(0, plain));
      rest_.remove_prefix(plain);
      if (!rest_.empty()) {
        control();
      }
    }
    return wrote_red_;
  }

 private:
  void write(std::string_view text) {
    if (text.empty()) {
      return;
    }
    if (at_start_) {
      out_->clear();
      at_start_ = wrote_red_ = false;
    }
    wrote_red_ = wrote_red_ || red_;
    out_->append(text);
  }

  void control() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == kEscape) {
      escape();
    } else if (c == '^') {
      caret();
    } else if (c == '\xC2' && consume(rest_, "\xA0")) {  // a no-break space
      write(" ");
    } else if (c == '\t' || c == '|' || c == '\xC2') {
      write({&c, 1});
    } else if (c == '\b' && !out_->empty()) {
      out_->pop_back();
    }
  }

  /// Only colour and erase codes count, so that a regular expression such as ^[[:alpha:]] stays.
  void caret() {
    const auto end = 2 + run_length(rest_, 2, [](char c) { return is_digit(c) || c == ';'; });
    const bool is_code =
        rest_.starts_with("[[") && end < rest_.size() && (rest_[end] == 'm' || rest_[end] == 'K');
    if (is_code || rest_.starts_with("[(B")) {
      rest_.remove_prefix(1);
      escape();
    } else {
      write("^");
    }
  }

  void escape() {
    if (rest_.starts_with("[8mha:")) {  // a Jenkins note, hidden up to the next colour code
      skip(rest_.find(kEscape));
    } else if (consume(rest_, "[")) {
      const auto length = run_length(rest_, 0, is_parameter);
      if (length < rest_.size()) {
        command(rest_.substr(0, length), rest_[length]);
      }
      skip(length + 1);
    } else if (rest_.starts_with(']') || rest_.starts_with('_') || rest_.starts_with('P')) {
      skip(rest_.find_first_of("\a\x1b"));  // a title, a link or Buildkite's time stamp
    } else {
      skip(run_length(rest_, 0, [](char c) { return c >= ' ' && c <= '/'; }) + 1);
    }
  }

  void command(std::string_view parameters, char letter) {
    if (letter == 'G' && is_one_of(parameters, {"", "0", "1"})) {
      at_start_ = true;
    } else if (letter == 'm') {
      colour(parameters);
    }
  }

  void colour(std::string_view parameters) {
    if (parameters.size() < 2) {  // the commonest: a reset, or a style such as bold
      red_ = red_ && !parameters.empty() && parameters[0] != '0';
      return;
    }
    if (consume(parameters, "38;5;")) {
      red_ = is_one_of(parameters, {"1", "9", "160", "196"});
      return;
    }
    do {
      const auto code = parameters.substr(0, parameters.find(';'));
      if (code == "31" || code == "91" || code == "41") {
        red_ = true;
      } else if (code.empty() || code[0] == '0' || (code.size() == 2 && code[0] != '2')) {
        red_ = false;
      }
      parameters.remove_prefix(std::min(code.size() + 1, parameters.size()));
    } while (!parameters.empty());
  }

  void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view rest_;
  std::string* out_;
  bool at_start_ = false;
  bool red_ = false;
  bool wrote_red_ = false;
};

}  // namespace

bool render_line(std::string_view line, std::string& out) { return Terminal(line, out).render(); }

}  // namespace wick::ci
