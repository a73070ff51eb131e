#include "runtime/generated/kernels.h"

namespace wick {
namespace {

/// Strides count in the storage, and a result's storage holds only its own elements.
void check_is_plain(const Tensor& self) {
  require(self.is_contiguous() && self.storage_offset() == 0,
          "needs a contiguous tensor at the start of its storage; clone it first");
}

}  // namespace

namespace native {

Tensor copy(const Tensor& self, const Tensor& src, bool non_blocking) {
  return empty_like(self).copy_(src, non_blocking);
}

Tensor to_copy(const Tensor& self, TensorOptions options, bool non_blocking,
               std::optional<MemoryFormat> memory_format) {
  return self.to(options, non_blocking, true, memory_format);
}

Tensor view_copy(const Tensor& self, IntArrayRef size) { return self.clone().view(size).detach(); }
Tensor permute_copy(const Tensor& self, IntArrayRef dims) { return self.permute(dims).clone(); }
Tensor expand_copy(const Tensor& self, IntArrayRef size, bool implicit) {
  return self.expand(size, implicit).clone();
}

Tensor slice_copy(const Tensor& self, std::int64_t dim, std::optional<std::int64_t> start,
                  std::optional<std::int64_t> end, std::int64_t step) {
  return self.slice(dim, start, end, step).clone();
}

Tensor as_strided_copy(const Tensor& self, IntArrayRef size, IntArrayRef stride,
                       std::optional<std::int64_t> storage_offset) {
  check_is_plain(self);
  return self.as_strided(size, stride, storage_offset).clone();
}

Tensor as_strided_scatter(const Tensor& self, const Tensor& src, IntArrayRef size,
                          IntArrayRef stride, std::optional<std::int64_t> storage_offset) {
  check_is_plain(self);
  check_stays(self, src);
  auto out = self.clone();
  out.as_strided(size, stride, storage_offset).copy_(src);
  return out;
}

}  // namespace native
}  // namespace wick
