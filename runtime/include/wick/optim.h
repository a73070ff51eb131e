// Optimizers, with PyTorch's rules and defaults:
//
//   wick::optim::Adam adam({weight, bias}, {.lr = 0.01});
#pragma once

#include "wick/tensor.h"

namespace wick::optim {

class WICK_API Optimizer {
 public:
  virtual ~Optimizer() = default;
  Optimizer(const Optimizer&) = delete;
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(const Optimizer&) = delete;
  Optimizer& operator=(Optimizer&&) = default;

  /// Updates each parameter that has a gradient.
  void step();
  /// Makes the gradients undefined.
  void zero_grad() const;
  [[nodiscard]] const std::vector<Tensor>& parameters() const { return parameters_; }

 protected:
  /// Throws if there is none, or one is repeated or is not a leaf.
  explicit Optimizer(std::vector<Tensor> parameters);

 private:
  /// Runs with autograd off.
  virtual void update(std::size_t index, const Tensor& parameter, const Tensor& gradient) = 0;

  std::vector<Tensor> parameters_;
};

struct SGDOptions {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;
};

class WICK_API SGD : public Optimizer {
 public:
  explicit SGD(std::vector<Tensor> parameters, SGDOptions options = {});
  SGD(std::vector<Tensor> parameters, double lr)
      : SGD(std::move(parameters), SGDOptions{.lr = lr}) {}

  /// May be changed between steps.
  [[nodiscard]] SGDOptions& options() { return options_; }

 private:
  void update(std::size_t index, const Tensor& parameter, const Tensor& gradient) override;

  SGDOptions options_;
  std::vector<Tensor> velocities_;
};

struct AdamOptions {
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double weight_decay = 0;
  bool decoupled_weight_decay = false;  ///< makes it AdamW
};

class WICK_API Adam : public Optimizer {
 public:
  explicit Adam(std::vector<Tensor> parameters, AdamOptions options = {});
  Adam(std::vector<Tensor> parameters, double lr)
      : Adam(std::move(parameters), AdamOptions{.lr = lr}) {}

  /// May be changed between steps.
  [[nodiscard]] AdamOptions& options() { return options_; }

 private:
  struct Moments {
    Tensor first;
    Tensor second;
    std::int64_t steps = 0;
  };

  void update(std::size_t index, const Tensor& parameter, const Tensor& gradient) override;

  AdamOptions options_;
  std::vector<Moments> moments_;
};

}  // namespace wick::optim
