// One set of benchmarks, compiled once against Wick and once, with BENCH_LIBTORCH, against
// libtorch. usage: PROGRAM THREADS [GOOGLE BENCHMARK OPTION...]

#include <benchmark/benchmark.h>

#include "bench/runtime/library.h"

namespace {

using lib::randn;
using lib::Tensor;

/// Times what `prepare` returns. Its inputs are made only if the benchmark is chosen.
template <typename Prepare>
void add([[maybe_unused]] const std::string& name, [[maybe_unused]] const Prepare& prepare) {
#ifndef __clang_analyzer__  // which takes the registration for a leak
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    const auto action = prepare();
    for ([[maybe_unused]] const auto round : state) {
      benchmark::DoNotOptimize(action());
    }
  })->UseRealTime();
#endif
}

Tensor trainable(lib::IntArrayRef sizes) { return randn(sizes).requires_grad_(); }

void add_overheads() {
  add("no-op operator",
      [] { return [op = bench::no_op(), x = randn({1})] { return op.call(x); }; });
  add("one-element add", [] { return [a = randn({1}), b = randn({1})] { return a + b; }; });
  add("one-element add, with gradient",
      [] { return [a = trainable({1}), b = trainable({1})] { return a + b; }; });
  add("16-32-4 network, forward and backward", [] {
    return [x = randn({8, 16}), y = randn({8, 4}), w1 = trainable({32, 16}), b1 = trainable({32}),
            w2 = trainable({4, 32}), b2 = trainable({4})] {
      auto loss = lib::mse_loss(lib::linear(lib::linear(x, w1, b1).relu(), w2, b2), y);
      loss.backward();
      return loss;
    };
  });
}

void add_elementwise() {
  constexpr std::int64_t kCount = 1'000'000;
  add("tanh, 1M", [] { return [x = randn({kCount})] { return x.tanh(); }; });
  add("celu, 1M", [] { return [x = randn({kCount})] { return lib::celu(x); }; });
  add("add, 1M", [] { return [a = randn({kCount}), b = randn({kCount})] { return a + b; }; });
  add("sigmoid, 1M", [] { return [x = randn({kCount})] { return x.sigmoid(); }; });
  add("sum, 1M", [] { return [x = randn({kCount})] { return x.sum(); }; });
}

void add_products() {
  for (const std::int64_t n : {64, 256, 1024}) {
    add("mm, " + std::to_string(n),
        [=] { return [a = randn({n, n}), b = randn({n, n})] { return a.mm(b); }; });
  }
  add("mm, one row of 1024",
      [] { return [a = randn({1, 1024}), b = randn({1024, 1024})] { return a.mm(b); }; });
  add("LSTM cell, 256, batch 1", [] {
    return [x = randn({1, 256}), h = randn({1, 256}), c = randn({1, 256}),
            w = randn({1024, 256}) / 16, u = randn({1024, 256}) / 16,
            b = randn({1024})] { return lib::lstm_cell(x, {h, c}, w, u, b, b); };
  });
}

void add_layers() {
  add("softmax, 512x1024", [] { return [x = randn({512, 1024})] { return x.softmax(-1); }; });
  add("layer_norm, 512x768", [] {
    return [x = randn({512, 768}), w = randn({768}), b = randn({768})] {
      return lib::layer_norm(x, {768}, w, b);
    };
  });
  add("conv2d, 3x3, 8x64x56x56", [] {
    return [x = randn({8, 64, 56, 56}), w = randn({64, 64, 3, 3}), b = randn({64})] {
      return lib::conv2d(x, w, b, 1, 1);
    };
  });
  add("conv2d, 7x7 stride 2, 1x3x224x224", [] {
    return [x = randn({1, 3, 224, 224}), w = randn({64, 3, 7, 7}), b = randn({64})] {
      return lib::conv2d(x, w, b, 2, 3);
    };
  });
  add("conv2d, 3x3, 1x256x14x14", [] {
    return [x = randn({1, 256, 14, 14}), w = randn({256, 256, 3, 3}), b = randn({256})] {
      return lib::conv2d(x, w, b, 1, 1);
    };
  });
  for (const bool is_causal : {false, true}) {
    add(is_causal ? "attention, causal, 8x512x64" : "attention, 8x512x64", [=] {
      return
          [=, q = randn({1, 8, 512, 64}), k = randn({1, 8, 512, 64}), v = randn({1, 8, 512, 64})] {
            return lib::scaled_dot_product_attention(q, k, v, {}, 0, is_causal);
          };
    });
  }
}

void add_quantized() {
  for (const std::int64_t rows : {1, 64}) {
    add("dynamic int8 linear, " + std::to_string(rows) + "x1024x1024", [=] {
      return
          [layer = bench::int8_linear(
               lib::quantize_per_tensor(randn({1024, 1024}), 0.03, 0, lib::kQInt8), randn({1024})),
           x = randn({rows, 1024})] { return layer(x); };
    });
  }
}

void add_watched() {
  add("no-op operator, with an empty callback", [] {
    return [op = bench::no_op(), x = randn({1}), guard = std::make_shared<bench::EmptyCallback>()] {
      return op.call(x);
    };
  });
  add("no-op operator, under the profiler", [] {
    return [op = bench::no_op(), x = randn({1}), guard = std::make_shared<bench::Profiling>()] {
      return op.call(x);
    };
  });
}

#ifndef BENCH_LIBTORCH
/// Each "traced" is compared with its "eager".
void add_traced() {
  for (const auto& [batch, width] :
       {std::pair<std::int64_t, std::int64_t>(1, 8), {1, 256}, {64, 256}}) {
    for (const bool is_traced : {false, true}) {
      add(std::string(is_traced ? "traced" : "eager") + " LSTM cell, " + std::to_string(width) +
              ", batch " + std::to_string(batch),
          [is_traced, rows = batch, size = width] {
            const auto cell = [w = randn({4 * size, size}) / 16, u = randn({4 * size, size}) / 16](
                                  const Tensor& x, const Tensor& h, const Tensor& c) {
              const auto gates = (x.mm(w.t()) + h.mm(u.t())).chunk(4, 1);
              const auto next = gates[1].sigmoid() * c + gates[0].sigmoid() * gates[2].tanh();
              return std::vector{gates[3].sigmoid() * next.tanh(), next};
            };
            const std::vector in{randn({rows, size}), randn({rows, size}), randn({rows, size})};
            return [=, graph = wick::trace(cell, in)] {
              return is_traced ? graph(in) : cell(in[0], in[1], in[2]);
            };
          });
    }
  }
}
#endif

/// Common work that has no goal of its own.
void add_others() {
  add("gelu, 1M", [] { return [x = randn({1000, 1000})] { return lib::gelu(x); }; });
  add("log, 1M", [] { return [x = randn({1000, 1000}).abs()] { return x.log(); }; });
  add("add of a row, 1M",
      [] { return [x = randn({1000, 1000}), row = randn({1000})] { return x + row; }; });
  add("times a number, 1M", [] { return [x = randn({1000, 1000})] { return x * 2; }; });
  add("transposed copy, 1M",
      [] { return [x = randn({1000, 1000})] { return x.t().contiguous(); }; });
  add("amax of rows, 1M", [] { return [x = randn({1000, 1000})] { return x.amax(1); }; });
  add("embedding, 512 of 768", [] {
    return [w = randn({4096, 768}), at = lib::arange(512) * 7] { return lib::embedding(w, at); };
  });
  add("max_pool2d, 64x112x112",
      [] { return [x = randn({1, 64, 112, 112})] { return lib::max_pool2d(x, 3, 2, 1); }; });
  add("conv2d, depthwise, 128x56x56", [] {
    return [x = randn({1, 128, 56, 56}), w = randn({128, 1, 3, 3})] {
      return lib::conv2d(x, w, {}, 1, 1, 1, 128);
    };
  });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  lib::set_num_threads(argc > 1 ? std::stoi(argv[1]) : 1);
  add_overheads();
  add_elementwise();
  add_products();
  add_layers();
  add_quantized();
  add_watched();
  add_others();
#ifndef BENCH_LIBTORCH
  add_traced();
#endif
  benchmark::RunSpecifiedBenchmarks();
}
