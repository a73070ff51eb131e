#include "runtime/cpu/axis.h"
#include "runtime/cpu/rows.h"
#include "runtime/cuda/loops.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

using cpu::Axis;
using Slide = cuda::WindowJob::Kind;

/// Calls `visit(pixel, entry)` with each pixel of each plane, and each entry of the columns that
/// holds it.
template <typename T, typename Visit>
void for_windows(const Tensor& images, const Tensor& columns, const Axis& down, const Axis& across,
                 const Visit& visit) {
  auto* pixels = images.data_ptr<T>();
  auto* entries = columns.data_ptr<T>();
  const auto taps = down.kernel * across.kernel;
  const auto places = down.places * across.places;
  cpu::parallel_for(
      columns.numel() / (taps * places), taps * places, [&](std::int64_t begin, std::int64_t end) {
        for (auto row = begin * taps; row < end * taps; ++row) {
          const auto tap = row % taps;
          const auto [top, bottom] = down.places_inside(tap / across.kernel);
          const auto [left, right] = across.places_inside(tap % across.kernel);
          for (auto y = top; y < bottom; ++y) {
            const auto line =
                (((row / taps * down.size) + down.source(y, tap / across.kernel)) * across.size) +
                across.source(0, tap % across.kernel);
            auto* out = entries + (row * places) + (y * across.places);
            for (auto x = left; x < right; ++x) {
              visit(pixels[line + (x * across.stride)], out[x]);
            }
          }
        }
      });
}

}  // namespace

Tensor native::im2col(const Tensor& self, IntArrayRef kernel_size, IntArrayRef dilation,
                      IntArrayRef padding, IntArrayRef stride) {
  cpu::check_images(self);
  const Axis down(self.size(-2), 0, kernel_size, dilation, padding, stride);
  const Axis across(self.size(-1), 1, kernel_size, dilation, padding, stride);
  auto columns = allocate(joined(leading(self.sizes(), -3),
                                 {checked_product(self.size(-3), down.kernel * across.kernel),
                                  checked_product(down.places, across.places)}),
                          cpu::result_storage(self.dtype(), self.device()), self.device());
  if (self.is_cuda()) {
    cuda::slide(Slide::Unfold, columns, {}, self, down, across);
    return columns;
  }
  const auto images = cpu::computable(self);
  if (down.padding > 0 || across.padding > 0) {
    columns.zero_();
  }
  visit_compute(self.dtype(), [&]<typename T>() {
    for_windows<T>(images, columns, down, across, [](const T& pixel, T& entry) { entry = pixel; });
  });
  return cpu::as_dtype(columns, self.dtype());
}

Tensor native::col2im(const Tensor& self, IntArrayRef output_size, IntArrayRef kernel_size,
                      IntArrayRef dilation, IntArrayRef padding, IntArrayRef stride) {
  const Axis down(cpu::on_axis(output_size, 0, 1, "output size"), 0, kernel_size, dilation, padding,
                  stride);
  const Axis across(cpu::on_axis(output_size, 1, 1, "output size"), 1, kernel_size, dilation,
                    padding, stride);
  const auto taps = down.kernel * across.kernel;
  require((self.dim() == 2 || self.dim() == 3) && self.size(-2) % taps == 0 &&
              self.size(-1) == checked_product(down.places, across.places),
          "columns of sizes ", self.sizes(), " do not make an image of sizes ", output_size);
  auto images =
      allocate(joined(leading(self.sizes(), -2), {self.size(-2) / taps, down.size, across.size}),
               cpu::result_storage(self.dtype(), self.device()), self.device());
  if (self.is_cuda()) {
    cuda::slide(Slide::Fold, images, {}, self, down, across);
    return images;
  }
  const auto columns = cpu::computable(self);
  images.zero_();
  visit_compute(self.dtype(), [&]<typename T>() {
    for_windows<T>(images, columns, down, across, [](T& pixel, const T& entry) { pixel += entry; });
  });
  return cpu::as_dtype(images, self.dtype());
}

std::tuple<Tensor, Tensor> native::max_pool2d_with_indices(const Tensor& self,
                                                           IntArrayRef kernel_size,
                                                           IntArrayRef stride, IntArrayRef padding,
                                                           IntArrayRef dilation, bool ceil_mode) {
  cpu::check_images(self);
  const Axis down(self.size(-2), 0, kernel_size, dilation, padding,
                  stride.empty() ? kernel_size : stride, ceil_mode);
  const Axis across(self.size(-1), 1, kernel_size, dilation, padding,
                    stride.empty() ? kernel_size : stride, ceil_mode);
  require(down.padding <= down.kernel / 2 && across.padding <= across.kernel / 2, "the padding ",
          padding, " is more than half the kernel size ", kernel_size);
  require(self.size(-3) > 0, "needs at least one channel, but the sizes are ", self.sizes());
  const auto values = allocate(joined(leading(self.sizes(), -2), {down.places, across.places}),
                               cpu::result_storage(self.dtype(), self.device()), self.device());
  const auto indices = allocate(values.sizes(), kLong, self.device());
  if (self.is_cuda()) {
    cuda::slide(Slide::Pool, values, indices, self, down, across);
    return {values, indices};
  }
  const cpu::Rows planes(self, dim_mask({-2, -1}, self.dim()));
  auto* index = indices.data_ptr<std::int64_t>();
  visit_compute(self.dtype(), [&]<typename T>() {
    auto* value = values.data_ptr<T>();
    planes.each<T>([&](std::int64_t plane, const T* pixels) {
      auto at = plane * down.places * across.places;
      for (std::int64_t y = 0; y < down.places; ++y) {
        for (std::int64_t x = 0; x < across.places; ++x, ++at) {
          const auto best =
              greatest_in<T>([=](std::int64_t i) { return pixels[i]; }, down, across, y, x);
          value[at] = best.value;
          index[at] = best.place;
        }
      }
    });
  });
  return {cpu::as_dtype(values, self.dtype()), indices};
}

}  // namespace wick
