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

Tensor first_of(Tensor tensor) {
  while (tensor.dim() > 0) {
    tensor = tensor[0];
  }
  return tensor;
}

/// Reading one element of the last result waits for all the work, in the same way in both
/// libraries.
double seconds_for(std::int64_t calls, const std::function<Tensor()>& action) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t i = 1; i < calls; ++i) {
    action();
  }
  static_cast<void>(first_of(action()).item());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void report(const std::string& name, std::int64_t bytes, const std::function<Tensor()>& action) {
  constexpr double kBatchSeconds = 0.02;
  seconds_for(1, action);
  std::int64_t calls = 1;
  while (seconds_for(calls, action) < kBatchSeconds) {
    calls *= 2;
  }
  const auto best = std::min(seconds_for(calls, action), seconds_for(calls, action));
  std::cout << name << '\t' << bytes << '\t' << best / static_cast<double>(calls) * 1e6 << '\n';
}

void time_elementwise(lib::Device device, std::int64_t side) {
  const auto one = lib::randn({1}, device);
  report("launch: one-element add", 0, [&] { return one + one; });

  const auto a = lib::randn({side, side}, device);
  const auto b = lib::randn({side, side}, device);
  const auto half = a.to(lib::kBFloat16);
  const auto mask = a > 0;
  const auto bytes = a.numel() * a.element_size();
  report("copy", 2 * bytes, [&] { return a.clone(); });
  report("bandwidth: add", 3 * bytes, [&] { return a + b; });
  report("bandwidth: add a row", 2 * bytes, [&] { return a + b[0]; });
  report("bandwidth: tanh", 2 * bytes, [&] { return a.tanh(); });
  report("bandwidth: mul, bfloat16", bytes, [&] { return half * 2; });
  report("bandwidth: where", (3 * bytes) + a.numel(), [&] { return lib::where(mask, a, b); });
  report("gelu, bfloat16", bytes, [&] { return lib::gelu(half); });
  report("add, transposed", 3 * bytes, [&] { return a + b.t(); });
  report("add, mixed dtypes", 5 * bytes / 2, [&] { return a + half; });
  report("and, bool", 3 * a.numel(), [&] { return mask.bitwise_and(mask); });
  report("div_", 2 * bytes, [&] { return b.div_(-1); });
}

void time_reductions(lib::Device device, std::int64_t side) {
  const auto a = lib::randn({side, side}, device);
  const auto half = a.to(lib::kBFloat16);
  const auto bytes = a.numel() * a.element_size();
  report("bandwidth: sum", bytes, [&] { return a.sum(); });
  report("bandwidth: sum of each row", bytes, [&] { return a.sum(1); });
  report("bandwidth: sum of each column", bytes, [&] { return a.sum(0); });
  report("bandwidth: argmax", bytes, [&] { return a.argmax(); });
  report("sum of each column, bfloat16", bytes / 2, [&] { return half.sum(0); });
  report("var of each row", bytes, [&] { return a.var(1); });
  report("cumsum of each row", 2 * bytes, [&] { return a.cumsum(1); });
  for (const auto length : {side, side / 16}) {
    for (const auto& x : {a.view({-1, length}), half.view({-1, length})}) {
      const auto moved = 2 * x.numel() * x.element_size();
      const auto form = std::to_string(length) + (x.element_size() == 2 ? ", bfloat16" : "");
      report("softmax of " + form, moved, [&] { return x.softmax(1); });
      report("layer_norm of " + form, moved,
             [&] { return lib::layer_norm(x, {length}, x[0], x[1]); });
    }
  }
}

void time_products(lib::Device device, std::int64_t side) {
  for (const auto& [name, dtype] : {std::pair("float32", lib::kFloat),
                                    {"float64", lib::kDouble},
                                    {"float16", lib::kHalf},
                                    {"bfloat16", lib::kBFloat16}}) {
    const auto x = lib::randn({side / 4, side / 4}, device).to(dtype);
    report(std::string("product: ") + name, 0, [&] { return x.mm(x.t()); });
  }
}

void time_layers(lib::Device device, std::int64_t side) {
  const auto half = [&](lib::IntArrayRef sizes) {
    return lib::randn(sizes, device).to(lib::kBFloat16);
  };
  const auto x = lib::randn({side / 4, side / 4}, device);
  const auto order = std::get<1>(x[0].sort());
  const auto bytes = x.numel() * x.element_size();
  report("index_select of rows", 2 * bytes, [&] { return x.index_select(0, order); });
  report("cat", 4 * bytes, [&] { return lib::cat({x, x}, 1); });
  report("sort of each row", 0, [&] { return std::get<0>(x.sort(1)); });
  report("topk of each row", 0, [&] { return std::get<0>(x.topk(8)); });

  const auto weight = half({side / 4, side / 4});
  report("linear, bfloat16", 0, [&] { return lib::linear(weight, weight, weight[0]); });
  const auto images = half({side / 512, 64, 56, 56});
  const auto filters = half({64, 64, 3, 3});
  report("conv2d, bfloat16", 0, [&] { return lib::conv2d(images, filters, {}, 1, 1); });
  const auto heads = half({8, 16, side / 16, 64});
  report("attention, bfloat16", 0,
         [&] { return lib::scaled_dot_product_attention(heads, heads, heads); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv, argv + argc);
    for (const auto time : {time_elementwise, time_reductions, time_products, time_layers}) {
      time(lib::Device(arguments.at(1)), std::stoll(arguments.at(2)));
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
