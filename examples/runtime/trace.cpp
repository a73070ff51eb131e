// Traces an LSTM cell, saves the graph, and runs it on another batch.

#include <wick/wick.h>

#include <iostream>

using wick::Tensor;

int main() try {
  const auto w_ih = wick::randn({32, 5});
  const auto w_hh = wick::randn({32, 8});
  const auto cell = [&](const Tensor& x, const Tensor& h, const Tensor& c) {
    const auto gates = (x.view({x.size(0), -1}).mm(w_ih.t()) + h.mm(w_hh.t())).chunk(4, 1);
    const auto next = gates[1].sigmoid() * c + gates[0].sigmoid() * gates[2].tanh();
    return std::tuple(gates[3].sigmoid() * next.tanh(), next);
  };
  const auto inputs = [](std::int64_t batch) {
    return std::vector{wick::randn({batch, 1, 5}), wick::randn({batch, 8}),
                       wick::randn({batch, 8})};
  };

  const auto graph = wick::trace(cell, inputs(2), {.check_inputs = {inputs(3)}});
  std::cout << graph;
  graph.save("cell.wick");

  const auto batch = inputs(7);
  const bool agrees = wick::Graph::load("cell.wick")
                          .run(batch)[1]
                          .allclose(std::get<1>(cell(batch[0], batch[1], batch[2])));

  // No one graph stands for a loop over a size, and the checker says so.
  const auto add_rows = [](const Tensor& x) {
    auto total = x[0];
    for (std::int64_t row = 1; row < x.size(0); ++row) {
      total = total + x[row];
    }
    return total;
  };
  try {
    wick::trace(add_rows, {wick::ones({2, 4})}, {.check_inputs = {{wick::ones({3, 4})}}});
  } catch (const wick::TraceError& error) {
    std::cout << '\n' << error.what();
    return agrees ? 0 : 1;
  }
  return 1;
} catch (const wick::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
