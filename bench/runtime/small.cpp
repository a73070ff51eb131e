// A first program, for timing compilation and start-up.

#include <iostream>

#ifdef BENCH_LIBTORCH
#include <torch/torch.h>
namespace lib = torch;
#else
#include <wick/wick.h>
namespace lib = wick;
#endif

int main() {
  const auto x = lib::ones({2, 3}, lib::requires_grad());
  (x * x).sum().backward();
  std::cout << x.grad() << '\n';
}
