// usage: lazy-demo [FILE]
// Runs a small model on the backend. FILE gets its graphs and their results, for check_with_xla.py.

#include <iostream>

#include "lazy.h"

namespace {

using wick::Tensor;

/// Has writes and views, of which the backend knows nothing.
Tensor layer(const Tensor& x, const Tensor& weight) {
  auto y = x.mm(weight.t());
  y.celu_(0.5);
  y.view({-1}).selu_();
  return y.sum(1);
}

/// Together these use each operator that the backend lowers.
std::map<std::string, Tensor> more_graphs(const Tensor& x, const Tensor& weight) {
  const auto gates = wick::linear(x, weight, weight.select(1, 0)).chunk(2, 1);
  const auto size = x.abs() + 1;
  return {
      {"gates", gates[0].sigmoid() * gates[1].tanh() - 0.5},
      {"functions", size.log() + size.sqrt() / size.rsqrt() -
                        x.sin().maximum(x.cos()).minimum((-x).exp()) + x.relu() + x.elu(2, 3, 0.5)},
      {"reductions", x.to(wick::kDouble).amax(0, true).expand({5, 3}).mean(1)}};
}

}  // namespace

int main(int argc, char** argv) try {
  const auto x = wick::randn({2, 3});
  const auto weight = wick::randn({4, 3});
  const auto result = layer(x.to(lazy::device()), weight.to(lazy::device()));
  std::cout << lazy::module_of(result).stablehlo << result << '\n';

  // New data of the same sizes compiles nothing. The backend has no sort, so that falls back.
  std::cout << std::get<0>(layer((x * 2).to(lazy::device()), weight.to(lazy::device())).sort())
            << '\n';
  for (const auto& [name, count] : lazy::counters()) {
    std::cout << name << ": " << count << '\n';
  }

  auto graphs = more_graphs(x.to(lazy::device()), weight.to(lazy::device()));
  auto expected = more_graphs(x, weight);
  graphs["layer"] = layer(x.to(lazy::device()), weight.to(lazy::device()));
  expected["layer"] = layer(x, weight);
  wick::Metadata modules;
  bool agrees = true;
  for (const auto& [name, tensor] : graphs) {
    const auto module = lazy::module_of(tensor);
    modules[name] = module.stablehlo;
    for (std::size_t i = 0; i < module.arguments.size(); ++i) {
      expected[name + "." + std::to_string(i)] = module.arguments[i];
    }
    agrees = agrees && tensor.cpu().allclose(expected[name], 1e-5, 1e-6);
  }
  if (argc > 1) {
    wick::save_safetensors(argv[1], expected, modules);
  }
  return agrees ? 0 : 1;
} catch (const wick::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
