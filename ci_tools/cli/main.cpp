#include <malloc.h>

#include <clocale>

#include "ci_tools/cli/command_line.h"
#include "ci_tools/cli/commands.h"
#include "ci_tools/cli/console.h"

int main(int argc, char** argv) {
  // libarchive decodes the names of members into the locale's encoding.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));  // NOLINT(concurrency-mt-unsafe)
  // Each log needs the same few large buffers. Keeping them saves faulting their pages in again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
  try {
    return wick::ci::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    wick::ci::complain(error.what());
    return wick::ci::kCouldNotRun;
  }
}
