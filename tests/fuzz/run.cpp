// Reads its input as a run.json. What Wick then writes must read back as the same run.

#include "ci_tools/error.h"
#include "ci_tools/runs/manifest.h"
#include "tests/fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace wick::ci;
  Run run;
  try {
    run = parse_manifest({data, size});
  } catch (const Error& error) {
    must_hold(*error.what() != '\0');
    return 0;
  }
  for (const auto& job : run.jobs) {
    must_hold(job.attempt >= 1 && job.seconds >= 0 && shard_of(job.name).count >= 1);
  }
  const auto written = to_manifest(run);
  must_hold(to_manifest(parse_manifest(written)) == written);
  return 0;
}
