// Loads its input as a safetensors file. A zero byte in its place stands for the header's length,
// which mutations would seldom keep right; the header then ends at the next zero byte.

#include <wick/wick.h>

#include <array>
#include <bit>
#include <fstream>

#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/memory_file.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string file(data, size);
  if (const auto end = file.find('\0', 1); file.starts_with('\0') && end != std::string::npos) {
    file.erase(end, 1).replace(
        0, 1, std::bit_cast<std::array<char, 8>>(std::uint64_t{end - 1}).data(), 8);
  }
  std::ofstream(memory_file()) << file;
  wick::NamedTensors tensors;
  try {
    tensors = wick::load_safetensors(memory_file());
  } catch (const wick::Error& error) {
    must_hold(std::string_view(error.what()).starts_with(memory_file()));
  }
  std::size_t bytes = 0;
  for (const auto& [name, tensor] : tensors) {
    bytes += static_cast<std::size_t>(tensor.numel() * tensor.element_size());
    must_hold(tensor.is_contiguous() && tensor.clone().sizes() == tensor.sizes());
  }
  must_hold(bytes <= size);
  return 0;
}
