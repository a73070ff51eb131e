#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ci_tools/input/decoder.h"

struct archive;

namespace wick::ci {

/// How many bytes a compressed file, with all that is nested in it, may still expand to.
class ExpansionLimit {
 public:
  explicit ExpansionLimit(std::optional<std::uintmax_t> compressed_size);

  /// Throws LimitError once the limit is passed. Thread-safe.
  void spend(std::size_t bytes);

 private:
  std::int64_t limit_;
  std::atomic<std::int64_t> spent_ = 0;
};

/// A file to read. The path "-" is standard input.
struct InputFile {
  std::string name;  ///< what to call it in results and errors
  std::filesystem::path path;
  std::shared_ptr<ExpansionLimit> limit;  ///< that of the archive that it came from, if any
};

/// Reads a plain, gzip, zstd or xz file, or the members of a zip or tar archive.
/// Errors are thrown as Error, and speak of the file as "it".
class Reader {
 public:
  explicit Reader(const InputFile& file);
  /// Reads bytes in memory, which must outlive the reader.
  explicit Reader(std::string_view bytes);

  [[nodiscard]] bool is_archive() const { return is_archive_; }

  /// Moves to an archive's next regular file and returns its name.
  std::optional<std::string> next_member();

  /// The next bytes of the member, or the next decoded text of the file. Valid until the next call;
  /// empty at the end.
  std::string_view read();

  /// How much of the file itself has been read.
  [[nodiscard]] std::uint64_t position() const;

  [[nodiscard]] const std::shared_ptr<ExpansionLimit>& limit() const { return limit_; }

 private:
  struct Gzip;

  void open(const std::string& name, const std::function<int()>& open_source);
  void start(int open_status);
  bool read_header();
  std::string_view read_bytes();
  [[noreturn]] void fail() const;

  std::shared_ptr<Gzip> gzip_;
  std::shared_ptr<archive> archive_;
  std::shared_ptr<ExpansionLimit> limit_;
  std::optional<std::string> member_;
  Decoder decoder_;
  bool at_end_ = false;
  bool is_archive_ = false;
  bool expands_ = false;
  bool header_is_unread_ = true;
};

/// A whole small file, such as a manifest. Throws Error, naming it, if it cannot be read.
std::string read_small_file(const InputFile& file);

}  // namespace wick::ci
