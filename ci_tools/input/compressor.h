#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct archive;

namespace wick::ci {

/// Compresses a stream with zstd, in memory. Reader reads the result.
class Compressor {
 public:
  /// Gives up once the compressed bytes pass `limit`.
  explicit Compressor(std::size_t limit);

  void write(std::string_view bytes);

  /// Nothing if the limit was passed.
  std::optional<std::string> finish();

 private:
  std::size_t limit_;
  std::unique_ptr<std::string> out_;
  std::shared_ptr<archive> archive_;
};

}  // namespace wick::ci
