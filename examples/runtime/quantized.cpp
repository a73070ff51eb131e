// Runs a linear layer with int8 weights.

#include <wick/wick.h>

#include <iostream>

int main() {
  const auto small =
      wick::quantize_per_tensor(wick::tensor({-1.0, 0.26, 5.0}), 0.1, 10, wick::kQUInt8);
  std::cout << small << '\n'
            << small.int_repr() << '\n'
            << wick::quantized::add(small, 1.5) << '\n';

  const auto weight = wick::randn({64, 256}) / 16;
  const auto bias = wick::randn({64});
  const auto scales = weight.abs().amax(1) / 127;
  const auto packed = wick::quantized::linear_prepack(
      wick::quantize_per_channel(weight, scales, wick::zeros({64}, wick::kLong), 0, wick::kQInt8),
      bias);

  const auto x = wick::randn({8, 256});
  const auto gap = (wick::quantized::linear_dynamic(x, packed) - wick::linear(x, weight, bias))
                       .abs()
                       .max()
                       .item<double>();
  std::cout << "int8 differs from float32 by up to " << gap << '\n';
  return gap < 0.1 ? 0 : 1;
}
