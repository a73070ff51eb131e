#pragma once

#include <gmock/gmock.h>
#include <wick/wick.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace wick {

using testing::ElementsAre;
using testing::HasSubstr;

inline std::vector<double> values(const Tensor& tensor) {
  const auto flat = tensor.detach().to(kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

inline std::string printed(const Tensor& tensor) { return (std::ostringstream() << tensor).str(); }

struct ScratchFile {
  ScratchFile() = default;
  ~ScratchFile() { std::filesystem::remove(path); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile(ScratchFile&&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ScratchFile& operator=(ScratchFile&&) = delete;

  [[nodiscard]] std::string read() const {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }
  void write(const std::string& bytes) const { std::ofstream(path) << bytes; }

  std::string path = testing::TempDir() + "wick-" + std::to_string(getpid());
};

template <typename Action>
std::string error_from(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace wick
