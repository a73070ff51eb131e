#include "ci_tools/input/compressor.h"

#include <archive.h>
#include <archive_entry.h>

#include "ci_tools/error.h"

namespace wick::ci {
namespace {

la_ssize_t append(archive* /*unused*/, void* out, const void* bytes, std::size_t size) {
  static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

void check(archive* writer, la_ssize_t status) {
  if (status < ARCHIVE_OK) {
    throw Error(std::string("cannot compress a log: ") + archive_error_string(writer));
  }
}

}  // namespace

Compressor::Compressor(std::size_t limit)
    : limit_(limit),
      out_(std::make_unique<std::string>()),
      archive_(archive_write_new(), archive_write_free) {
  auto* writer = archive_.get();
  check(writer, archive_write_add_filter_zstd(writer));
  check(writer, archive_write_set_filter_option(writer, "zstd", "compression-level", "1"));
  check(writer, archive_write_set_format_raw(writer));
  check(writer, archive_write_set_bytes_per_block(writer, 0));
  check(writer, archive_write_open(writer, out_.get(), nullptr, append, nullptr));
  const std::shared_ptr<archive_entry> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(writer, archive_write_header(writer, entry.get()));
}

void Compressor::write(std::string_view bytes) {
  if (!bytes.empty() && out_->size() <= limit_) {
    check(archive_.get(), archive_write_data(archive_.get(), bytes.data(), bytes.size()));
  }
}

std::optional<std::string> Compressor::finish() {
  check(archive_.get(), archive_write_close(archive_.get()));
  return out_->size() <= limit_ ? std::optional(std::move(*out_)) : std::nullopt;
}

}  // namespace wick::ci
