// usage: replay EXTENSION save|load FILE
// Traces a function of the extension's demo::softplus, or loads that trace; then differentiates it.

#include <wick/wick.h>

#include <iostream>

int main(int argc, char** argv) try {
  using wick::Tensor;
  const std::vector<std::string> arguments(argv, argv + argc);
  const wick::Extension extension(arguments.at(1));
  if (arguments.at(2) == "save") {
    const auto softplus =
        wick::operator_named("demo::softplus").typed<Tensor(const Tensor&, const wick::Scalar&)>();
    wick::trace([&](const Tensor& x) { return softplus.call(x, 2).sum(); },
                {wick::ones({2}, wick::requires_grad())})
        .save(arguments.at(3));
  }
  const auto x = wick::tensor({-1.0, 0.0, 1.0}, wick::requires_grad());
  wick::Graph::load(arguments.at(3))({x})[0].backward();
  std::cout << x.grad() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
