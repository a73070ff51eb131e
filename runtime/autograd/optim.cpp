#include "wick/optim.h"

#include <cmath>
#include <set>

#include "runtime/core/check.h"
#include "wick/autograd.h"
#include "wick/ops.h"

namespace wick::optim {
namespace {

void check_range(const char* name, double value, double limit = HUGE_VAL) {
  require(value >= 0 && value < limit, "an optimizer's ", name, " must be at least 0 and below ",
          limit, ", not ", value);
}

}  // namespace

Optimizer::Optimizer(std::vector<Tensor> parameters) : parameters_(std::move(parameters)) {
  require(!parameters_.empty(), "an optimizer needs at least one parameter");
  std::set<const void*> seen;
  for (const auto& parameter : parameters_) {
    require(parameter.is_leaf(), "an optimizer's parameter ", seen.size(),
            " is not a leaf; call requires_grad_() last when you make it");
    require(seen.insert(&parameter.impl()).second, "an optimizer was given one parameter twice");
  }
}

void Optimizer::step() {
  const NoGradGuard no_grad;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (const auto gradient = parameters_[i].grad(); gradient.defined()) {
      update(i, parameters_[i], gradient);
    }
  }
}

void Optimizer::zero_grad() const {
  for (const auto& parameter : parameters_) {
    if (parameter.grad().defined()) {
      parameter.set_grad({});
    }
  }
}

SGD::SGD(std::vector<Tensor> parameters, SGDOptions options)
    : Optimizer(std::move(parameters)), options_(options), velocities_(this->parameters().size()) {
  check_range("lr", options.lr);
  check_range("momentum", options.momentum);
  check_range("weight_decay", options.weight_decay);
  require(!options.nesterov || (options.momentum > 0 && options.dampening == 0),
          "nesterov needs a momentum, and no dampening");
}

void SGD::update(std::size_t index, const Tensor& parameter, const Tensor& gradient) {
  auto direction =
      options_.weight_decay == 0 ? gradient : gradient.add(parameter, options_.weight_decay);
  if (options_.momentum != 0) {
    auto& velocity = velocities_[index];
    velocity = velocity.defined()
                   ? velocity.mul_(options_.momentum).add_(direction, 1 - options_.dampening)
                   : direction.clone();
    direction = options_.nesterov ? direction.add(velocity, options_.momentum) : velocity;
  }
  parameter.add_(direction, -options_.lr);
}

Adam::Adam(std::vector<Tensor> parameters, AdamOptions options)
    : Optimizer(std::move(parameters)), options_(options), moments_(this->parameters().size()) {
  check_range("lr", options.lr);
  check_range("beta1", options.beta1, 1);
  check_range("beta2", options.beta2, 1);
  check_range("eps", options.eps);
  check_range("weight_decay", options.weight_decay);
}

void Adam::update(std::size_t index, const Tensor& parameter, const Tensor& gradient) {
  auto& [first, second, steps] = moments_[index];
  if (steps++ == 0) {
    first = zeros_like(parameter);
    second = zeros_like(parameter);
  }
  auto slope = gradient;
  if (options_.decoupled_weight_decay) {
    parameter.mul_(1 - (options_.lr * options_.weight_decay));
  } else if (options_.weight_decay != 0) {
    slope = gradient.add(parameter, options_.weight_decay);
  }
  first.mul_(options_.beta1).add_(slope, 1 - options_.beta1);
  second.mul_(options_.beta2).add_(slope * slope, 1 - options_.beta2);
  // Both averages start at zero, and so lack this share of their weight.
  const auto share = [count = static_cast<double>(steps)](double beta) {
    return 1 - std::pow(beta, count);
  };
  parameter.add_(
      first / second.sqrt().mul_(1 / std::sqrt(share(options_.beta2))).add_(options_.eps),
      -options_.lr / share(options_.beta1));
}

}  // namespace wick::optim
