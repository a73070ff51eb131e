// Logs, job names and paths are other people's text. These keep it from being anything but text.
#pragma once

#include <string>
#include <string_view>

namespace wick::ci {

/// GitHub's limit on a comment, in characters. Bytes are counted, which is never fewer.
inline constexpr std::size_t kMaxCommentSize = 65536;

/// One line of valid UTF-8 that cannot drive a terminal, reorder the text around it, or be taken
/// for a command by a CI runner.
std::string printable(std::string_view text);

/// The lines of `text` that are not empty, each made printable, joined by `newline`.
std::string printable_lines(std::string_view text, std::string_view newline);

/// `text` as the message, or as a property, of one of GitHub's workflow commands.
std::string command_text(std::string_view text);
std::string command_property(std::string_view text);

/// Markdown that shows `text` as it is, and mentions and links to nothing.
std::string markdown_text(std::string_view text);

/// `text` as a Markdown code span.
std::string markdown_code(std::string_view text);

/// The lines of `text` as a fenced Markdown block, ending in a newline.
std::string markdown_block(std::string_view text);

/// A link from `label`, which is Markdown, to `url`; just the label unless that is http or https.
std::string markdown_link(const std::string& label, std::string_view url);

}  // namespace wick::ci
