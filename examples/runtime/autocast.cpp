// Computes a loss in mixed precision, and compares its gradient with that in float32.

#include <wick/wick.h>

#include <iostream>

int main() {
  const auto x = wick::randn({64, 32});
  const auto labels = wick::arange(64) % 10;
  const auto weight = (wick::randn({10, 32}) / 6).requires_grad_();

  const auto gradient = [&](bool is_mixed) {
    const wick::AutocastGuard autocast(is_mixed);
    const auto scores = wick::linear(x, weight);
    const auto loss = wick::cross_entropy_loss(scores, labels);
    std::cout << "scores in " << scores.dtype() << ", loss " << loss.item() << " in "
              << loss.dtype() << '\n';
    return wick::autograd::grad({loss}, {weight})[0];
  };
  const auto exact = gradient(false);
  const auto mixed = gradient(true);
  const auto gap = (mixed - exact).abs().max().item<double>();
  std::cout << "the gradient is " << mixed.dtype() << ", and differs by up to " << gap << '\n';
  return gap < 0.01 ? 0 : 1;
}
