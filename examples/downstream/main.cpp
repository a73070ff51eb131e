// Calls the operator that softplus.cpp registers.

#include <wick/wick.h>

#include <iostream>

int main() try {
  const auto softplus = wick::operator_named("demo::softplus")
                            .typed<wick::Tensor(const wick::Tensor&, const wick::Scalar&)>();
  const auto x = wick::tensor({-1.0, 0.0, 1.0}, wick::requires_grad());
  const auto y = softplus.call(x, 2);
  y.sum().backward();
  std::cout << y << '\n' << x.grad() << '\n';
} catch (const wick::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
