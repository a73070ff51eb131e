#include <numeric>

#include "runtime/cpu/axis.h"
#include "runtime/cpu/gemm.h"
#include "runtime/cpu/rows.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

using cpu::Axis;

/// The sizes of a convolution, checked.
struct Shape {
  Shape(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
        IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, std::int64_t group_count)
      : down(input.size(-2), 0, kernel_of(input, weight, group_count), dilation, padding, stride),
        across(input.size(-1), 1, weight.sizes().slice(2, 2), dilation, padding, stride),
        groups(group_count),
        channels(weight.size(1)),
        filters(weight.size(0) / groups),
        out(joined(leading(input.sizes(), -3), {weight.size(0), down.places, across.places})) {
    if (bias && bias->defined()) {
      require(bias->sizes() == leading(weight.sizes(), 1), "a bias of sizes ", bias->sizes(),
              " does not fit a weight of sizes ", weight.sizes());
    }
  }

  static IntArrayRef kernel_of(const Tensor& input, const Tensor& weight, std::int64_t groups) {
    cpu::check_images(input);
    require(weight.dim() == 4 && groups > 0 && weight.size(0) > 0 && weight.size(0) % groups == 0 &&
                weight.size(1) * groups == input.size(-3),
            "a weight of sizes ", weight.sizes(), " in ", groups,
            " groups does not fit an input of sizes ", input.sizes());
    require(input.dtype() == weight.dtype() && (input.dtype() != kBool || input.numel() == 0),
            "cannot convolve tensors of ", input.dtype(), " and ", weight.dtype());
    return weight.sizes().slice(2, 2);
  }

  [[nodiscard]] std::int64_t depth() const { return channels * down.kernel * across.kernel; }

  Axis down;
  Axis across;
  std::int64_t groups;
  std::int64_t channels;  ///< in each group
  std::int64_t filters;   ///< in each group
  Dims out;
};

/// The matrix of windows under some rows of the result. It has a row for each tap of the kernel,
/// but taps that lie one above the other mostly read the same lines of the image, and share them
/// here.
template <typename T>
class Band {
 public:
  Band(const Shape& shape, std::int64_t rows) : shape_(&shape) {
    const auto& down = shape.down;
    // Every `phases_`th tap reads the same lines, `shift` further on.
    const auto common = std::gcd(down.stride, down.dilation);
    const auto shift = down.dilation / common;
    phases_ = shift < rows ? std::min(down.stride / common, down.kernel) : down.kernel;
    lines_ = rows + ((down.kernel - 1) / phases_ * shift);
    // The columns in the padding stay zero.
    buffer_ = zeros({shape.channels, shape.across.kernel, phases_, lines_, shape.across.places},
                    scalar_type_of<T>());
    for (std::int64_t tap = 0; tap < shape.depth(); ++tap) {
      const auto x = tap % shape.across.kernel;
      const auto y = tap / shape.across.kernel % down.kernel;
      const auto channel = tap / shape.across.kernel / down.kernel;
      starts_.push_back(start_of(channel, x, y % phases_) +
                        (y / phases_ * shift * shape.across.places));
    }
  }

  /// For the result's rows from `first` on, of the group whose channels start at `image`.
  cpu::Matrix<T> fill(const T* image, std::int64_t first) const {
    cpu::vectorized<T>([&] {
      for (std::int64_t channel = 0; channel < shape_->channels; ++channel) {
        for (std::int64_t x = 0; x < shape_->across.kernel; ++x) {
          for (std::int64_t phase = 0; phase < phases_; ++phase) {
            fill_lines(image + (channel * shape_->down.size * shape_->across.size), first, x, phase,
                       data() + start_of(channel, x, phase));
          }
        }
      }
    });
    return {.data = data(), .row_starts = starts_.data()};
  }

 private:
  [[nodiscard]] T* data() const { return static_cast<T*>(buffer_.data_ptr()); }

  [[nodiscard]] std::int64_t start_of(std::int64_t channel, std::int64_t x,
                                      std::int64_t phase) const {
    return ((((channel * shape_->across.kernel) + x) * phases_) + phase) * lines_ *
           shape_->across.places;
  }

  void fill_lines(const T* plane, std::int64_t first, std::int64_t x, std::int64_t phase,
                  T* lines) const {
    const auto down = shape_->down;
    const auto across = shape_->across;
    const auto [left, right] = across.places_inside(x);
    const auto count = right - left;
    for (std::int64_t line = 0; line < lines_ && count > 0; ++line) {
      T* to = lines + (line * across.places) + left;
      const auto y = down.source(first + line, phase);
      if (!down.holds(y)) {
        std::fill_n(to, count, 0);
        continue;
      }
      const T* from = plane + (y * across.size) + across.source(left, x);
      const auto copy = [=](std::int64_t stride) {
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) {
          to[i] = from[i * stride];
        }
      };
      if (across.stride == 1) {
        std::copy_n(from, count, to);
      } else if (across.stride == 2) {  // a constant stride vectorizes
        copy(2);
      } else {
        copy(across.stride);
      }
    }
  }

  const Shape* shape_;
  std::int64_t phases_;
  std::int64_t lines_;
  Tensor buffer_;
  std::vector<std::int64_t> starts_;
};

/// `biases` may be null.
template <typename T>
void convolve(const Shape& shape, const T* images, const T* weights, const T* biases,
              const Tensor& out) {
  constexpr std::int64_t kBandPixels = 512;
  const auto width = shape.across.places;
  const auto plane = shape.down.places * width;
  const auto jobs = out.numel() / (shape.filters * plane);
  // A band fits the cache; and each thread gets one, even of a single small image.
  const auto wanted = std::max(divide_up(plane, shape.depth() < 32 ? 8 * kBandPixels : kBandPixels),
                               divide_up(get_num_threads(), jobs));
  const auto rows = divide_up(shape.down.places, wanted);
  const auto bands = divide_up(shape.down.places, rows);
  auto* results = out.data_ptr<T>();
  cpu::parallel_for(
      jobs * bands, shape.depth() * rows * width * divide_up(shape.filters, 8),
      [&](std::int64_t begin, std::int64_t end) {
        const Band<T> band(shape, rows);
        for (auto task = begin; task < end; ++task) {
          const auto job = task / bands;
          const auto first = task % bands * rows;
          const auto filter = job % shape.groups * shape.filters;
          const auto pixels = std::min(rows, shape.down.places - first) * width;
          T* to = results + (job * shape.filters * plane) + (first * width);
          cpu::vectorized<T>([=, filters = biases != nullptr ? shape.filters : 0] {
            for (std::int64_t i = 0; i < filters; ++i) {
#pragma omp simd
              for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
                to[(i * plane) + pixel] = biases[filter + i];
              }
            }
          });
          cpu::multiply<T>(
              {.rows = shape.filters,
               .columns = pixels,
               .depth = shape.depth(),
               .a = {.data = weights + (filter * shape.depth()), .down = shape.depth()},
               .b = band.fill(images + (job * shape.channels * shape.down.size * shape.across.size),
                              first),
               .out = to,
               .out_down = plane,
               .adds = biases != nullptr});
        }
      });
}

/// cuBLAS is many times quicker on 16-bit floats as they are.
Tensor factor(const Tensor& tensor) { return tensor.is_cuda() ? tensor : widened(tensor); }

/// The channels of `images` in groups, and its other two dimensions as one.
Tensor by_group(const Tensor& images, std::int64_t groups) {
  return factor(images).reshape(
      joined(leading(images.sizes(), -3),
             {groups, images.size(-3) / groups, images.size(-2) * images.size(-1)}));
}

Tensor filters_of(const Tensor& weight, std::int64_t groups) {
  return factor(weight).reshape({groups, weight.size(0) / groups, weight.numel() / weight.size(0)});
}

Tensor windows_of(const Tensor& input, IntArrayRef weight, IntArrayRef stride, IntArrayRef padding,
                  IntArrayRef dilation, std::int64_t groups) {
  return by_group(
      im2col(factor(input), weight.slice(2, 2), dilation, padding, stride).unsqueeze(-1), groups);
}

}  // namespace

Tensor cpu::conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                   IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                   std::int64_t groups) {
  const Shape shape(input, weight, bias, stride, padding, dilation, groups);
  const auto out = allocate(shape.out, compute_type(input.dtype()));
  const auto biases = bias && bias->defined() ? computable(as_dtype(*bias, out.dtype())) : Tensor();
  if (out.numel() > 0) {
    visit_compute(input.dtype(), [&]<typename T>() {
      convolve<T>(shape, computable(input).data_ptr<T>(), computable(weight).data_ptr<T>(),
                  biases.defined() ? biases.data_ptr<T>() : nullptr, out);
    });
  }
  return as_dtype(out, input.dtype());
}

Tensor composite::conv2d(const Tensor& input, const Tensor& weight,
                         const std::optional<Tensor>& bias, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation, std::int64_t groups) {
  const Shape shape(input, weight, bias, stride, padding, dilation, groups);
  const auto out = filters_of(weight, groups)
                       .matmul(windows_of(input, weight.sizes(), stride, padding, dilation, groups))
                       .view(shape.out);
  return (bias && bias->defined() ? out + bias->view({bias->numel(), 1, 1}) : out)
      .to(input.dtype());
}

Tensor conv_input_gradient(const Tensor& grad, IntArrayRef sizes, const Tensor& weight,
                           IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                           std::int64_t groups) {
  const auto windows =
      filters_of(weight, groups).transpose(1, 2).matmul(by_group(grad, groups)).flatten(-3, -2);
  return col2im(windows, sizes.slice(sizes.size() - 2, 2), weight.sizes().slice(2, 2), dilation,
                padding, stride);
}

Tensor conv_weight_gradient(const Tensor& grad, const Tensor& input, IntArrayRef sizes,
                            IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                            std::int64_t groups) {
  const auto each =
      by_group(grad, groups)
          .matmul(windows_of(input, sizes, stride, padding, dilation, groups).transpose(-2, -1));
  return (input.dim() == 4 ? each.sum(0) : each).view(sizes);
}

Tensor composite::conv2d(const Tensor& input, const Tensor& weight,
                         const std::optional<Tensor>& bias, IntArrayRef stride,
                         std::string_view padding, IntArrayRef dilation, std::int64_t groups) {
  if (padding == "valid") {
    return wick::conv2d(input, weight, bias, stride, IntArrayRef(0), dilation, groups);
  }
  require(padding == "same", "padding is '", padding, "', not 'same' or 'valid'");
  require(std::ranges::count(stride, 1) == std::ssize(stride),
          "padding 'same' needs the stride 1, not ", stride);
  // An odd total puts the extra element after the image: pad that much on both sides, and drop a
  // result.
  const auto rows = checked_product(cpu::on_axis(dilation, 0, 1, "dilation"), weight.size(-2) - 1);
  const auto columns =
      checked_product(cpu::on_axis(dilation, 1, 1, "dilation"), weight.size(-1) - 1);
  return wick::conv2d(input, weight, bias, stride, {(rows + 1) / 2, (columns + 1) / 2}, dilation,
                      groups)
      .slice(-2, rows % 2)
      .slice(-1, columns % 2)
      .contiguous();
}

}  // namespace wick
