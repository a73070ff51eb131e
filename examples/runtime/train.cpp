// Trains a small network to tell three spirals apart.

#include <wick/wick.h>

#include <cmath>
#include <iostream>
#include <numbers>

namespace {

struct Layer {
  Layer(std::int64_t inputs, std::int64_t outputs)
      : weight((wick::randn({outputs, inputs}) / std::sqrt(inputs)).requires_grad_()),
        bias(wick::zeros({outputs}, wick::requires_grad())) {}

  wick::Tensor operator()(const wick::Tensor& x) const { return wick::linear(x, weight, bias); }

  wick::Tensor weight;
  wick::Tensor bias;
};

}  // namespace

int main() {
  wick::manual_seed(1);
  const auto labels = wick::arange(300) % 3;
  const auto radius = wick::rand({300});
  const auto angle = labels * (2 * std::numbers::pi / 3) + radius * 4 + wick::randn({300}) * 0.15;
  const auto points = wick::stack({radius * angle.cos(), radius * angle.sin()}, 1);

  const Layer hidden(2, 32);
  const Layer output(32, 3);
  wick::optim::Adam adam({hidden.weight, hidden.bias, output.weight, output.bias}, {.lr = 0.03});
  for (int step = 0; step <= 300; ++step) {
    const auto loss = wick::cross_entropy_loss(output(hidden(points).relu()), labels);
    adam.zero_grad();
    loss.backward();
    adam.step();
    if (step % 50 == 0) {
      std::cout << "step " << step << ": loss " << loss.item<float>() << '\n';
    }
  }

  const wick::NoGradGuard no_grad;
  const auto right = (output(hidden(points).relu()).argmax(1) == labels).sum().item<int>();
  std::cout << right << " of 300 points are right\n";
  return right > 285 ? 0 : 1;
}
