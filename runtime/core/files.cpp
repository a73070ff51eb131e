#include "runtime/core/files.h"

#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "runtime/core/check.h"

namespace wick {

void read_file(const std::string& path, const std::function<void(std::istream&)>& read) try {
  std::ifstream in(path, std::ios::binary);
  require(in.is_open(), "cannot open it: ", std::generic_category().message(errno));
  read(in);
} catch (const Error& error) {
  fail(path, ": ", error.what());
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  const auto draft = path + ".part" + std::to_string(gettid());
  try {
    std::ofstream out(draft, std::ios::binary);
    if (out.is_open()) {
      write(out);
      out.close();
    }
    if (!out.good() || std::rename(draft.c_str(), path.c_str()) != 0) {
      fail("cannot write it: ", std::generic_category().message(errno));
    }
  } catch (const std::exception& error) {
    std::remove(draft.c_str());
    fail(path, ": ", error.what());
  }
}

}  // namespace wick
