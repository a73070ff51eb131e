// Random programs of views and writes, which every mode must leave the same.
#pragma once

#include <random>

#include "tests/runtime/tensors.h"

namespace wick {

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : seed_(seed) {}

  /// Takes two tensors of sizes [3, 4], and may write to them.
  std::vector<Tensor> operator()(const Tensor& a, const Tensor& b) const {
    std::mt19937 random(seed_);
    std::vector<Tensor> all{a, b, a - b};
    for (int step = 0; step < 14; ++step) {
      const auto x = all[random() % all.size()];
      if (random() % 2 == 0) {
        all.push_back(view_of(x, random));
      } else {
        write_to(x, all[random() % all.size()], random);
      }
    }
    return all;
  }

 private:
  static Tensor view_of(const Tensor& x, std::mt19937& random) {
    const auto flat = x.dim() == 0 ? x.unsqueeze(0) : x;
    const auto dim = static_cast<std::int64_t>(random() % static_cast<unsigned>(flat.dim()));
    switch (random() % 8) {
      case 0:
        return flat.transpose(0, dim);
      case 1:
        return flat.select(dim, -1);
      case 2:
        return flat.slice(dim, 0, std::nullopt, 2);
      case 3:
        return flat.chunk(2, dim).back();
      case 4:
        return flat.reshape({-1});
      case 5:
        return flat.contiguous().unsqueeze(dim);
      case 6:
        return flat.unsqueeze(0).expand(stack({flat, flat}).sizes()).sum(0);
      default:
        return flat.contiguous().view({-1}).slice(0, -5).unsqueeze(1);
    }
  }

  static void write_to(const Tensor& x, const Tensor& other, std::mt19937& random) {
    const auto source = other.sizes() == x.sizes() ? other.clone() : other.mean();
    switch (random() % 8) {
      case 0:
        x.celu_(0.5);
        break;
      case 1:
        x.selu_();
        break;
      case 2:
        x.add_(source, 0.5);
        break;
      case 3:
        x.mul_(source);
        break;
      case 4:
        x.copy_(source);
        break;
      case 5:
        x.masked_fill_(x > 0.5, -1);
        break;
      case 6:
        sin_out(x, x * 2);
        break;
      default:
        x.tanh_();
    }
  }

  unsigned seed_;
};

/// The program's results, then its inputs as it left them, then their gradients; all as one vector.
inline Tensor outcome_of(const TensorFunction& program, unsigned seed, Device device = kCPU) {
  const auto leaves =
      randn({2, 3, 4}, Generator(seed), dtype(kDouble).requires_grad(seed % 3 == 0));
  const auto own = leaves.to(device) * 1;
  const std::vector inputs = seed % 2 == 0 ? std::vector{own[0].clone(), own[1].clone()}
                                           : std::vector{own[0], own[1].t().clone().t()};
  std::vector<Tensor> flat;
  for (const auto& list : {program(inputs), inputs}) {
    std::ranges::transform(list, std::back_inserter(flat),
                           [](const Tensor& tensor) { return tensor.flatten(); });
  }
  const auto all = cat(flat).cpu();
  return all.requires_grad()
             ? cat({all.detach(), autograd::grad({all.sin().sum()}, {leaves})[0].flatten()})
             : all;
}

}  // namespace wick
