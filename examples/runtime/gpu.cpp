// Trains a layer on a GPU, profiles a step, and replays the trained layer as a CUDA graph.

#include <wick/wick.h>

#include <iostream>

int main() try {
  using wick::Tensor;
  const auto x = wick::randn({64, 8}).pin_memory().to("cuda", /*non_blocking=*/true);
  const auto labels = x.slice(1, 0, 3).argmax(1);
  const auto w = wick::zeros({3, 8}, wick::device("cuda").requires_grad());
  wick::optim::Adam optimizer({w}, {.lr = 0.1});
  const auto step = [&] {
    const wick::AutocastGuard autocast;
    optimizer.zero_grad();
    wick::cross_entropy_loss(wick::linear(x, w), labels).backward();
    optimizer.step();
  };
  for (int i = 0; i < 50; ++i) {
    step();
  }

  wick::Profiler profiler;
  step();
  profiler.stop();
  std::cout << profiler.table(5);

  const auto predict = [&](const Tensor& batch) { return wick::linear(batch, w).argmax(1); };
  const wick::cuda::CapturedGraph fast(wick::trace(predict, x), x);
  const auto right = (fast(x)[0] == labels).sum().item<std::int64_t>();
  std::cout << right << " of 64 are right\n";
  return right >= 60 ? 0 : 1;
} catch (const wick::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
