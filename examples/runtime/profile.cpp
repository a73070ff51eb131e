// Profiles a few steps of training, and writes profile.json for https://ui.perfetto.dev.

#include <wick/wick.h>

#include <iostream>

int main() {
  const auto x = wick::randn({256, 512});
  const auto weight = wick::randn({128, 512}, wick::requires_grad());
  wick::optim::SGD sgd({weight}, 0.01);

  wick::Profiler profiler({.record_shapes = true});
  for (int step = 0; step < 10; ++step) {
    const wick::RecordScope scope("step");
    sgd.zero_grad();
    wick::linear(x, weight).tanh().mean().backward();
    sgd.step();
  }
  profiler.stop();

  std::cout << profiler.table(8);
  profiler.save_chrome_trace("profile.json");
  return profiler.rows().empty() ? 1 : 0;
}
