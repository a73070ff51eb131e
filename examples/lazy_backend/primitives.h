// The StableHLO operations that the backend uses. Unlike operators they neither broadcast nor
// promote.
#pragma once

#include "graph.h"

namespace lazy::hlo {

Value constant(double value, const Sizes& sizes, wick::ScalarType dtype);
Value convert(const Value& x, wick::ScalarType dtype);
/// As operators broadcast: the last dimensions line up.
Value broadcast(const Value& x, const Sizes& sizes);
Value reshape(const Value& x, const Sizes& sizes);
Value transpose(const Value& x, const Sizes& order);
Value slice(const Value& x, std::size_t dim, std::int64_t start, std::int64_t end,
            std::int64_t step);

/// `name` is StableHLO's, such as "exponential" or "multiply".
Value elementwise(const std::string& name, const std::vector<Value>& inputs);
Value select_if_greater(const Value& a, const Value& b, const Value& if_so, const Value& if_not);
Value dot(const Value& a, const Value& b);
/// `name` is "add" or "maximum". `dims` are in rising order.
Value reduce(const std::string& name, const Value& x, const Sizes& dims);

}  // namespace lazy::hlo
