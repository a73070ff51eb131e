// One set of GPU benchmarks, compiled once against Wick and once, with BENCH_LIBTORCH, against
// libtorch. Each line of its output is a name, the bytes that a call moves, and its microseconds.
//
// usage: PROGRAM DEVICE SIDE, where large tensors have SIDE by SIDE elements

#include <chrono>
#include <functional>
#include <iostream>

#include "bench/runtime/library.h"

namespace {

using lib::Tensor;

/// Reading one element of the last result waits for all the work, in the same way in both
/// libraries.
double seconds_for(std::int64_t calls, const std::function<Tensor()>& action) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t i = 1; i < calls; ++i) {
    action();
  }
  static_cast<void>(action().view({-1})[0].item());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void report(const std::string& name, std::int64_t bytes, const std::function<Tensor()>& action) {
  constexpr double kBatchSeconds = 0.05;
  seconds_for(1, action);
  std::int64_t calls = 1;
  while (seconds_for(calls, action) < kBatchSeconds) {
    calls *= 2;
  }
  const auto best = std::min(seconds_for(calls, action), seconds_for(calls, action));
  std::cout << name << '\t' << bytes << '\t' << best / static_cast<double>(calls) * 1e6 << '\n';
}

void run(lib::Device device, std::int64_t side) {
  const auto one = lib::randn({1}, device);
  report("launch: one-element add", 0, [&] { return one + one; });

  const auto a = lib::randn({side, side}, device);
  const auto b = lib::randn({side, side}, device);
  const auto half = a.to(lib::kBFloat16);
  const auto bytes = a.numel() * a.element_size();
  report("copy", 2 * bytes, [&] { return a.clone(); });
  report("bandwidth: add", 3 * bytes, [&] { return a + b; });
  report("bandwidth: add a row", 2 * bytes, [&] { return a + b[0]; });
  report("bandwidth: tanh", 2 * bytes, [&] { return a.tanh(); });
  report("bandwidth: mul, bfloat16", bytes, [&] { return half * 2; });
  const auto mask = a > 0;
  report("bandwidth: where", (3 * bytes) + a.numel(), [&] { return lib::where(mask, a, b); });
  report("bandwidth: sum", bytes, [&] { return a.sum(); });
  report("bandwidth: sum of each row", bytes, [&] { return a.sum(1); });
  report("bandwidth: sum of each column", bytes, [&] { return a.sum(0); });
  report("bandwidth: argmax", bytes, [&] { return a.argmax(); });
  report("add, transposed", 3 * bytes, [&] { return a + b.t(); });
  report("add, mixed dtypes", 5 * bytes / 2, [&] { return a + half; });
  report("div_", 2 * bytes, [&] { return b.div_(-1); });
  report("softmax", 2 * bytes, [&] { return a.softmax(1); });
  report("layer_norm", 2 * bytes, [&] { return lib::layer_norm(a, {side}, b[0], b[1]); });

  for (const auto& [name, dtype] : {std::pair("float32", lib::kFloat),
                                    {"float64", lib::kDouble},
                                    {"float16", lib::kHalf},
                                    {"bfloat16", lib::kBFloat16}}) {
    const auto x = lib::randn({side / 4, side / 4}, device).to(dtype);
    report(std::string("product: ") + name, 0, [&] { return x.mm(x.t()); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    run(lib::Device(arguments.at(1)), std::stoll(arguments.at(2)));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
