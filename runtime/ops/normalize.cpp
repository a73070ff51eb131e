#include "runtime/cpu/rows.h"
#include "runtime/cpu/softmax.h"
#include "runtime/cuda/loops.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

template <typename T>
void softmax_row(const T* row, std::int64_t length, bool is_log, T* out) {
  const T greatest = cpu::greatest_of(row, length);
  const auto total = cpu::exponentiate(row, length, greatest, out);
  if (is_log) {
    const auto shift = static_cast<T>(std::log(total));
#pragma omp simd
    for (std::int64_t i = 0; i < length; ++i) {
      out[i] = row[i] - greatest - shift;
    }
  } else {
    const auto factor = static_cast<T>(1 / total);
#pragma omp simd
    for (std::int64_t i = 0; i < length; ++i) {
      out[i] *= factor;
    }
  }
}

Tensor softmax_along(const Tensor& self, std::int64_t dim, bool half_to_float, bool is_log) {
  const auto mask = cpu::mask_of(self, dim);
  if (self.numel() == 0) {  // of any dtype, as in PyTorch
    return allocate(self.sizes(), self.dtype(), self.device());
  }
  check_floating(self.dtype());
  const auto dtype = half_to_float ? compute_type(self.dtype()) : self.dtype();
  if (self.is_cuda()) {
    auto out = allocate(self.sizes(), dtype, self.device());
    cuda::softmax(out, self, dim, is_log);
    return out;
  }
  const cpu::Rows rows(self, mask);
  const auto out = rows.allocate_rows(rows.length, rows.data.dtype());
  visit_floating(self.dtype(), [&]<typename T>() {
    auto* results = out.data_ptr<T>();
    rows.each<T>([&](std::int64_t at, const T* row) {
      cpu::vectorized<T>(
          [=, length = rows.length] { softmax_row(row, length, is_log, results + (at * length)); });
    });
  });
  return rows.restore(out, dim, dtype);
}

/// Returns the mean, and one over the standard deviation.
template <typename T>
std::pair<T, T> normalize_row(const T* row, std::int64_t length, const T* weight, const T* bias,
                              double eps, T* out) {
  const auto count = static_cast<double>(length);
  const auto mean = static_cast<T>(cpu::sum_of(row, length) / count);
  const auto squares = cpu::sum_of(row, length, [=](auto x) { return (x - mean) * (x - mean); });
  const auto scale = static_cast<T>(1 / std::sqrt((squares / count) + eps));
#pragma omp simd
  for (std::int64_t i = 0; i < length; ++i) {
    out[i] = ((row[i] - mean) * scale * weight[i]) + bias[i];
  }
  return {mean, scale};
}

Dims last_dims(std::size_t count) {
  Dims dims;
  for (auto dim = -static_cast<std::int64_t>(count); dim < 0; ++dim) {
    dims.push_back(dim);
  }
  return dims;
}

enum class Reduction : std::uint8_t { None, Mean, Sum };

Tensor reduced(const Tensor& losses, std::int64_t reduction, const Tensor& count) {
  require(reduction >= 0 && reduction <= 2, "reduction is ", reduction,
          ", not 0 (none), 1 (mean) or 2 (sum)");
  if (static_cast<Reduction>(reduction) == Reduction::None) {
    return losses;
  }
  return static_cast<Reduction>(reduction) == Reduction::Sum ? losses.sum() : losses.sum() / count;
}

/// A vector with one value for each index of `dim`, ready to broadcast against `model`.
Tensor along(const Tensor& vector, const Tensor& model, std::int64_t dim) {
  require(vector.dim() == 1 && vector.numel() == model.size(dim), "needs ", model.size(dim),
          " values, one for each class or channel, not the sizes ", vector.sizes());
  return vector.view(with_size(Dims(model.sizes().size(), 1), dim, vector.numel()));
}

}  // namespace

Tensor native::softmax(const Tensor& self, std::int64_t dim, bool half_to_float) {
  return softmax_along(self, dim, half_to_float, false);
}
Tensor native::log_softmax(const Tensor& self, std::int64_t dim, bool half_to_float) {
  return softmax_along(self, dim, half_to_float, true);
}

std::tuple<Tensor, Tensor, Tensor> native::native_layer_norm(const Tensor& input,
                                                             IntArrayRef normalized_shape,
                                                             const std::optional<Tensor>& weight,
                                                             const std::optional<Tensor>& bias,
                                                             double eps) {
  const auto rank = normalized_shape.size();
  const auto sizes = input.sizes();
  require(rank > 0 && rank <= sizes.size() &&
              sizes.slice(sizes.size() - rank, rank) == normalized_shape,
          "the sizes ", sizes, " do not end in ", normalized_shape);
  const auto mask = dim_mask(last_dims(rank), input.dim());
  check_floating(input.dtype());
  const auto dtype = compute_type(input.dtype());
  const auto device = input.device();
  const auto parameter = [&](const std::optional<Tensor>& given, int neutral) {
    if (!given || !given->defined()) {
      return full(normalized_shape, neutral, TensorOptions(dtype).device(device));
    }
    check_same_device(device, given->device());
    require(given->sizes() == normalized_shape, "a weight or bias of sizes ", given->sizes(),
            " does not fit ", normalized_shape);
    return cpu::computable(cpu::as_dtype(*given, dtype));
  };
  const auto factors = parameter(weight, 1);
  const auto shifts = parameter(bias, 0);
  const auto out = allocate(sizes, cpu::result_storage(input.dtype(), device), device);
  const auto means = allocate(cpu::reduced_sizes(sizes, mask, true), dtype, device);
  const auto scales = allocate(means.sizes(), dtype, device);
  if (input.is_cuda()) {
    cuda::layer_norm(out, means, scales, input, factors, shifts, eps);
    return {out, means, scales};
  }
  const cpu::Rows rows(input, mask);
  visit_floating(input.dtype(), [&]<typename T>() {
    const auto data = [](const Tensor& tensor) { return static_cast<T*>(tensor.data_ptr()); };
    rows.each<T>([&](std::int64_t at, const T* row) {
      std::tie(data(means)[at], data(scales)[at]) = cpu::vectorized<T>(
          [=, length = rows.length, w = data(factors), b = data(shifts), to = data(out)] {
            return normalize_row(row, length, w, b, eps, to + (at * length));
          });
    });
  });
  return {cpu::as_dtype(out, input.dtype()), means, scales};
}

Tensor layer_norm_gradient(const Tensor& grad, const Tensor& input, IntArrayRef shape,
                           const Tensor& mean, const Tensor& rstd, const Tensor& weight) {
  const auto dims = last_dims(shape.size());
  const auto normalized = (input - mean) * rstd;
  const auto inner = weight.defined() ? widened(grad) * weight : widened(grad);
  return (inner - inner.mean(dims, true) - normalized * (inner * normalized).mean(dims, true)) *
         rstd;
}

Tensor composite::batch_norm(const Tensor& input, const std::optional<Tensor>& weight,
                             const std::optional<Tensor>& bias,
                             const std::optional<Tensor>& running_mean,
                             const std::optional<Tensor>& running_var, bool training,
                             double momentum, double eps, bool /*cudnn_enabled*/) {
  require(input.dim() >= 2, "needs a batch and channels, but the sizes are ", input.sizes());
  if (input.numel() == 0) {  // the running statistics stay as they are
    return input.clone();
  }
  const auto x = widened(input);
  Tensor mean;
  Tensor variance;
  if (training) {
    const auto dims = joined({0}, last_dims(x.sizes().size() - 2));
    const auto count = static_cast<double>(checked_numel(without_dim(x.sizes(), 1)));
    mean = x.mean(dims, true);
    variance = x.var(dims, false, true);
    const NoGradGuard no_grad;
    if (running_mean && running_var) {
      along(*running_mean, x, 1).mul_(1 - momentum).add_(mean, momentum);
      along(*running_var, x, 1).mul_(1 - momentum).add_(variance, momentum * count / (count - 1));
    }
  } else if (running_mean && running_var) {
    mean = along(*running_mean, x, 1);
    variance = along(*running_var, x, 1);
  } else {
    fail("needs running_mean and running_var when it is not training");
  }
  const auto normalized = (x - mean) * (variance + eps).rsqrt();
  const auto weighted = weight ? normalized * along(*weight, x, 1) : normalized;
  return (bias ? weighted + along(*bias, x, 1) : weighted).to(input.dtype());
}

Tensor composite::dropout(const Tensor& input, double p, bool train) {
  require(p >= 0 && p <= 1, "the probability ", p, " is not between 0 and 1");
  if (!train || p == 0) {
    return input;
  }
  return input * (wick::rand(input.sizes(), input.device()) >= p) * (p == 1 ? 0 : 1 / (1 - p));
}

Tensor composite::mse_loss(const Tensor& self, const Tensor& target, std::int64_t reduction) {
  const auto dtype = result_type(self, target);
  require(is_floating_point(dtype), "needs floating-point tensors, not ", dtype);
  const auto losses = (widened(self) - widened(target)).pow(2);
  return reduced(losses, reduction, wrapped(Scalar(losses.numel()))).to(dtype);
}

Tensor composite::cross_entropy_loss(const Tensor& self, const Tensor& target,
                                     const std::optional<Tensor>& weight, std::int64_t reduction,
                                     std::int64_t ignore_index, double label_smoothing) {
  require(label_smoothing >= 0 && label_smoothing <= 1, "label_smoothing is ", label_smoothing,
          ", not between 0 and 1");
  const std::int64_t dim = self.dim() > 1 ? 1 : 0;
  const auto classes = static_cast<double>(self.size(dim));
  const auto plain = -widened(self).log_softmax(dim);
  const auto surprise = weight ? plain * along(*weight, self, dim) : plain;
  if (target.sizes() == self.sizes() && target.is_floating_point()) {
    require(ignore_index < 0, "ignore_index does not apply to probabilities");
    const auto losses =
        (surprise * (widened(target) * (1 - label_smoothing) + label_smoothing / classes)).sum(dim);
    return reduced(losses, reduction, wrapped(Scalar(losses.numel())))
        .to(result_type(self, target));
  }
  require(target.sizes() == without_dim(self.sizes(), dim), "a target of sizes ", target.sizes(),
          " does not fit scores of sizes ", self.sizes());
  const auto is_ignored = target == ignore_index;
  const auto places = target.masked_fill(is_ignored, 0).unsqueeze(dim);
  const auto weights = weight
                           ? widened(*weight).index_select(0, places.flatten()).view(target.sizes())
                           : ones(target.sizes(), plain.options());
  const auto total = weights.masked_fill(is_ignored, 0).sum();
  const auto reduce = [&](const Tensor& losses) {
    return reduced(losses.masked_fill(is_ignored, 0), reduction, total);
  };
  auto loss = reduce(surprise.gather(dim, places).squeeze(dim));
  if (label_smoothing > 0) {
    loss = loss * (1 - label_smoothing) + reduce(surprise.sum(dim)) * (label_smoothing / classes);
  }
  return loss.to(self.dtype());
}

}  // namespace wick
