#include "runtime/generated/kernels.h"

namespace wick {
namespace {

struct State {
  Tensor hidden;
  Tensor cell;
};

State next_state(const Tensor& gates, const Tensor& cell) {
  require(gates.size(-1) == 4 * cell.size(-1), "the weights give ", gates.size(-1),
          " gates for a state of sizes ", cell.sizes());
  const auto parts = gates.chunk(4, -1);
  const auto updated = parts[1].sigmoid() * cell + parts[0].sigmoid() * parts[2].tanh();
  return {.hidden = parts[3].sigmoid() * updated.tanh(), .cell = updated};
}

/// One layer in one direction. `weights` are w_ih, w_hh, the two biases if there are any, and the
/// projection if there is one.
Tensor run_layer(const Tensor& input, TensorList weights, bool has_biases, bool is_reversed,
                 State& state) {
  const auto bias = [&](std::size_t index) {
    return has_biases ? std::optional(weights[index]) : std::nullopt;
  };
  const auto from_input = linear(input, weights[0], bias(2));
  std::vector<Tensor> outputs(static_cast<std::size_t>(input.size(0)));
  for (std::int64_t step = 0; step < input.size(0); ++step) {
    const auto at = is_reversed ? input.size(0) - 1 - step : step;
    state = next_state(linear(state.hidden, weights[1], bias(3)) + from_input[at], state.cell);
    if (weights.size() % 2 == 1) {
      state.hidden = linear(state.hidden, weights.back());
    }
    outputs[static_cast<std::size_t>(at)] = state.hidden;
  }
  return stack(outputs);
}

}  // namespace

std::tuple<Tensor, Tensor> composite::lstm_cell(const Tensor& input, TensorList hx,
                                                const Tensor& w_ih, const Tensor& w_hh,
                                                const std::optional<Tensor>& b_ih,
                                                const std::optional<Tensor>& b_hh) {
  require(hx.size() == 2, "needs two state tensors, not ", hx.size());
  require(input.dim() == 2 && hx[0].dim() == 2 && input.size(0) == hx[0].size(0) &&
              hx[0].sizes() == hx[1].sizes(),
          "states of sizes ", hx[0].sizes(), " and ", hx[1].sizes(),
          " do not fit an input of sizes ", input.sizes());
  const auto state =
      next_state(wick::linear(hx[0], w_hh, b_hh) + wick::linear(input, w_ih, b_ih), hx[1]);
  return {state.hidden, state.cell};
}

std::tuple<Tensor, Tensor, Tensor> composite::lstm(const Tensor& input, TensorList hx,
                                                   TensorList params, bool has_biases,
                                                   std::int64_t num_layers, double dropout,
                                                   bool train, bool bidirectional,
                                                   bool batch_first) {
  require(hx.size() == 2 && hx[0].dim() == 3 && hx[1].dim() == 3 && input.dim() == 3,
          "needs an input and two state tensors, each with 3 dimensions");
  const std::int64_t directions = bidirectional ? 2 : 1;
  const std::size_t each = (has_biases ? 4 : 2) + (hx[0].size(2) != hx[1].size(2) ? 1 : 0);
  require(num_layers > 0 && hx[0].size(0) / directions == num_layers &&
              params.size() == each * static_cast<std::size_t>(num_layers * directions),
          params.size(), " parameters and states of sizes ", hx[0].sizes(), " do not fit ",
          num_layers, " layers");
  auto sequence = batch_first ? input.transpose(0, 1) : input;
  std::vector<Tensor> hiddens;
  std::vector<Tensor> cells;
  for (std::int64_t layer = 0; layer < num_layers; ++layer) {
    sequence = layer > 0 ? wick::dropout(sequence, dropout, train) : sequence;
    std::vector<Tensor> outputs;
    for (auto index = layer * directions; index < (layer + 1) * directions; ++index) {
      State state{.hidden = hx[0][index], .cell = hx[1][index]};
      outputs.push_back(run_layer(sequence,
                                  params.slice(each * static_cast<std::size_t>(index), each),
                                  has_biases, index % directions == 1, state));
      hiddens.push_back(state.hidden);
      cells.push_back(state.cell);
    }
    sequence = bidirectional ? wick::cat(outputs, 2) : outputs[0];
  }
  return {batch_first ? sequence.transpose(0, 1) : sequence, wick::stack(hiddens),
          wick::stack(cells)};
}

}  // namespace wick
