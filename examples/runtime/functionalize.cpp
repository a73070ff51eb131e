// Shows one function's graph with its views and writes, and without.

#include <wick/wick.h>

#include <iostream>

int main() {
  const auto function = [](const wick::Tensor& x) {
    auto y = x * 2;
    y.view({-1}).celu_();
    y[0].selu_();
    return y;
  };
  const auto x = wick::randn({2, 3});
  const auto pure = wick::trace(wick::functionalize(function), {x});
  std::cout << wick::trace(function, {x}) << '\n' << pure;
  return pure({x})[0].equal(function(x)) ? 0 : 1;
}
