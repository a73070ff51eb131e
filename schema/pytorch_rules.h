// PyTorch's two verdicts. It pairs arguments by position, and gives no reasons.
#pragma once

#include <cstddef>

#include "wick/schema/schema.h"

namespace wick::schema {

/// How many arguments come before the first out argument. The rest are the schema's tail.
std::size_t head_size(const Schema& schema);

/// Where PyTorch throws instead of answering, these say false.
bool is_backward_in_pytorch(const Schema& before, const Schema& after);
bool is_forward_in_pytorch(const Schema& before, const Schema& after);

}  // namespace wick::schema
