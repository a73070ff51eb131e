// An LSTM, whatever its weights are kept as.
#pragma once

#include "wick/tensor.h"

namespace wick {

/// One layer in one direction.
struct LstmCell {
  using Linear = std::function<Tensor(const Tensor&)>;

  Linear from_input;
  Linear from_hidden;
  Linear projection = {};
};

struct LstmShape {
  std::int64_t layers = 1;
  double dropout = 0;
  bool is_bidirectional = false;
  bool is_batch_first = false;
};

/// The outputs, and the last hidden and cell states.
std::tuple<Tensor, Tensor, Tensor> run_lstm(const Tensor& input, TensorList hx,
                                            const std::vector<LstmCell>& cells,
                                            const LstmShape& shape);

}  // namespace wick
