#include <cmath>
#include <numbers>

#include "runtime/cpu/elementwise.h"
#include "runtime/cpu/rows.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

/// A tensor of `sizes` whose elements, in order, are `value(index)`.
template <typename Value>
Tensor tabulate(IntArrayRef sizes, ScalarType dtype, const Value& value) {
  const auto out = allocate(sizes, compute_type(dtype));
  visit_compute(dtype, [&]<typename T>() {
    auto* data = out.data_ptr<T>();
    cpu::parallel_for(out.numel(), 4, [&](std::int64_t begin, std::int64_t end) {
      for (auto i = begin; i < end; ++i) {
        data[i] = cast<T>(value(i));
      }
    });
  });
  return cpu::as_dtype(out, dtype);
}

/// SplitMix64 at `counter`, as a fraction of `bits` bits in [0, 1).
double uniform(std::uint64_t counter, int bits) {
  auto x = counter * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>((x ^ (x >> 31U)) >> (64 - bits)) /
         static_cast<double>(std::uint64_t{1} << bits);
}

/// With no more than these, a number below 1 cannot be rounded up to it.
int significant_bits(ScalarType dtype) {
  require(is_floating_point(dtype), "needs a floating-point dtype, not ", dtype);
  if (element_size(dtype) == 2) {
    return dtype == kHalf ? 11 : 8;
  }
  return dtype == kFloat ? 24 : 53;
}

}  // namespace

Tensor cpu::empty(IntArrayRef size, TensorOptions options,
                  std::optional<MemoryFormat> /*memory_format*/) {
  require(
      options.device_opt().value_or(kCPU).is_cpu() && !options.pinned_memory_opt().value_or(false),
      "only ordinary main memory is available");
  return allocate(size, options.dtype_opt().value_or(kFloat));
}

Tensor cpu::copy_(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  copy_elements(self, prepare_write(self, src));
  return self;
}

Scalar cpu::local_scalar(const Tensor& self) {
  require(self.numel() > 0, "the tensor has no element");
  return number_in(self);
}

Tensor composite::fill_(const Tensor& self, const Tensor& value) {
  require(value.dim() == 0, "the value must have no dimensions, but has the sizes ", value.sizes());
  return self.copy_(value);
}

Tensor composite::to(const Tensor& self, TensorOptions options, bool non_blocking, bool copy,
                     std::optional<MemoryFormat> memory_format) {
  const auto wanted = like(self, options);
  const bool is_so = wanted.dtype_opt() == self.dtype() && wanted.device_opt() == self.device() &&
                     (memory_format != MemoryFormat::Contiguous || self.is_contiguous());
  return is_so && !copy ? self : wick::empty(self.sizes(), wanted).copy_(self, non_blocking);
}

Tensor cpu::arange(const Scalar& start, const Scalar& end, const Scalar& step,
                   TensorOptions options) {
  const bool is_whole =
      !start.is_floating_point() && !end.is_floating_point() && !step.is_floating_point();
  const auto dtype = options.dtype_opt().value_or(is_whole ? kLong : kFloat);
  const auto steps = (end.to<double>() - start.to<double>()) / step.to<double>();
  require(dtype != kBool, "cannot count in bool");
  require(steps >= 0 && steps < 0x1p62, "cannot go from ", start, " to ", end, " in steps of ",
          step);
  if (is_whole) {
    const auto by = step.to<std::int64_t>();
    const auto length =
        checked_sum(end.to<std::int64_t>(), checked_product(start.to<std::int64_t>(), -1));
    return tabulate((length / by) + (length % by != 0 ? 1 : 0), dtype,
                    [&](std::int64_t i) { return start.to<std::int64_t>() + (i * by); });
  }
  // For an integer dtype, PyTorch cuts the start and the step before it counts.
  const auto cut = [&](const Scalar& value) {
    return is_floating_point(dtype) ? value.to<double>() : std::trunc(value.to<double>());
  };
  return tabulate(static_cast<std::int64_t>(std::ceil(steps)), dtype, [&](std::int64_t i) {
    return cut(start) + (static_cast<double>(i) * cut(step));
  });
}

Tensor cpu::linspace(const Scalar& start, const Scalar& end, std::int64_t steps,
                     TensorOptions options) {
  const auto dtype = options.dtype_opt().value_or(kFloat);
  require(steps >= 0, "the number of steps, ", steps, ", is negative");
  const auto first = stored(start, dtype).to(dtype).item<double>();
  const auto last = stored(end, dtype).to(dtype).item<double>();
  const auto step = steps > 1 ? (last - first) / static_cast<double>(steps - 1) : 0;
  // Counting from both ends makes both exact.
  return tabulate(steps, dtype, [&](std::int64_t i) {
    return i < steps / 2 || steps == 1 ? first + (step * static_cast<double>(i))
                                       : last - (step * static_cast<double>(steps - 1 - i));
  });
}

Tensor cpu::rand(IntArrayRef size, const std::optional<Generator>& generator,
                 TensorOptions options) {
  const auto dtype = options.dtype_opt().value_or(kFloat);
  const auto bits = significant_bits(dtype);
  const auto first = generator.value_or(default_generator())
                         .advance(static_cast<std::uint64_t>(checked_numel(size)));
  return tabulate(size, dtype, [&](std::int64_t i) {
    return uniform(first + static_cast<std::uint64_t>(i), bits);
  });
}

Tensor cpu::randn(IntArrayRef size, const std::optional<Generator>& generator,
                  TensorOptions options) {
  const auto dtype = options.dtype_opt().value_or(kFloat);
  require(is_floating_point(dtype), "needs a floating-point dtype, not ", dtype);
  const auto first = generator.value_or(default_generator())
                         .advance(2 * static_cast<std::uint64_t>(checked_numel(size)));
  return tabulate(size, dtype, [&](std::int64_t i) {  // Box and Muller's method
    const auto counter = first + (2 * static_cast<std::uint64_t>(i));
    return std::sqrt(-2 * std::log(1 - uniform(counter, 53))) *
           std::cos(2 * std::numbers::pi * uniform(counter + 1, 53));
  });
}

}  // namespace wick
