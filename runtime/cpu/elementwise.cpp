#include "runtime/cpu/elementwise.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace wick::cpu {
namespace {

constexpr std::int64_t kBlock = 512;

using Convert = void (*)(void* to, std::int64_t to_step, const void* from, std::int64_t from_step,
                         std::int64_t count);

template <typename To, typename From>
void convert(void* to, std::int64_t to_step, const void* from, std::int64_t from_step,
             std::int64_t count) {
  auto* out = static_cast<To*>(to);
  const auto* in = static_cast<const From*>(from);
  to_step /= std::int64_t{sizeof(To)};
  from_step /= std::int64_t{sizeof(From)};
  if (to_step == 1 && from_step == 0) {
    std::fill_n(out, count, cast<To>(*in));
  } else if (std::is_same_v<To, From> && to_step == 1 && from_step == 1) {
    std::memmove(to, from, static_cast<std::size_t>(count) * sizeof(To));
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      out[i * to_step] = cast<To>(in[i * from_step]);
    }
  }
}

Convert converter(ScalarType to, ScalarType from) {
  return visit_dtype(to, [&]<typename To>() {
    return visit_dtype(from, []<typename From>() -> Convert { return convert<To, From>; });
  });
}

bool is_flat(const Tensor& tensor, const Tensor& out) {
  return tensor.numel() == 1 || (tensor.is_contiguous() && tensor.numel() == out.numel());
}

/// Like Walk::run over everything, in parallel, and without its set-up where none is needed.
template <typename Visit>
void walk_all(ArrayRef<const Tensor*> operands, const Visit& visit) {
  const auto& out = *operands[0];
  if (std::ranges::all_of(operands, [&](const Tensor* tensor) { return is_flat(*tensor, out); })) {
    parallel_for(out.numel(), 1, [&](std::int64_t begin, std::int64_t end) {
      Walk::Pointers data{};
      Walk::Steps steps{};
      for (std::size_t i = 0; i < operands.size(); ++i) {
        steps[i] = operands[i]->numel() == out.numel() ? operands[i]->element_size() : 0;
        data[i] = static_cast<char*>(operands[i]->data_ptr()) + (begin * steps[i]);
      }
      visit(data, steps, end - begin);
    });
    return;
  }
  const Walk walk(operands);
  parallel_for(out.numel(), 1, [&](std::int64_t begin, std::int64_t end) {
    walk.run(begin, end, std::cref(visit));
  });
}

void run_buffered(const BlockFunction& block, ArrayRef<const Tensor*> operands,
                  const Walk::Pointers& data, const Walk::Steps& steps, std::int64_t count) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): each part is written before it is read
  alignas(64) std::array<std::array<std::byte, kBlock * sizeof(double)>, kMostOperands> buffers;
  std::array<Convert, kMostOperands> converters{};
  std::int64_t stride = count;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto wanted = i == 0 ? block.gives : block.takes;
    const auto held = operands[i]->dtype();
    if (held != wanted || (steps[i] != element_size(held) && count > 1)) {
      converters[i] = i == 0 ? converter(held, wanted) : converter(wanted, held);
      stride = kBlock;
    }
  }
  for (std::int64_t done = 0; done < count; done += stride) {
    const auto size = std::min(stride, count - done);
    std::array<void*, kMostOperands> at{};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      at[i] = converters[i] != nullptr ? static_cast<void*>(buffers[i].data())
                                       : data[i] + (done * steps[i]);
      if (i > 0 && converters[i] != nullptr && (done == 0 || steps[i] != 0)) {
        converters[i](at[i], element_size(block.takes), data[i] + (done * steps[i]), steps[i],
                      size);
      }
    }
    block.run(block.function, at[0], &at[1], size);
    if (converters[0] != nullptr) {
      converters[0](data[0] + (done * steps[0]), steps[0], at[0], element_size(block.gives), size);
    }
  }
}

}  // namespace

Walk::Walk(ArrayRef<const Tensor*> operands) {
  const auto& first = *operands[0];
  Dims order(first.sizes().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::int64_t dim) { return std::pair(first.strides()[dim], -dim); });
  for (const auto dim : order) {
    if (first.sizes()[dim] == 1) {
      continue;
    }
    Steps steps{};
    bool continues = sizes_.size() > 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto& tensor = *operands[i];
      const auto own = dim - (first.dim() - tensor.dim());
      steps[i] =
          own < 0 || tensor.sizes()[own] == 1 ? 0 : tensor.strides()[own] * tensor.element_size();
      continues = continues && steps[i] == steps_[i][sizes_.size() - 1] * sizes_[sizes_.size() - 1];
    }
    if (continues) {
      sizes_[sizes_.size() - 1] *= first.sizes()[dim];
      continue;
    }
    sizes_.push_back(first.sizes()[dim]);
    for (std::size_t i = 0; i < kMostOperands; ++i) {
      steps_[i].push_back(steps[i]);
    }
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    data_[i] = static_cast<char*>(operands[i]->data_ptr());
  }
}

void Walk::run(std::int64_t begin, std::int64_t end, const Run& visit) const {
  if (begin >= end) {
    return;
  }
  if (sizes_.size() == 0) {
    visit(data_, {}, 1);
    return;
  }
  Dims index(sizes_.size());
  auto rest = begin;
  for (std::size_t dim = 0; dim < sizes_.size(); ++dim) {
    index[dim] = rest % sizes_[dim];
    rest /= sizes_[dim];
  }
  while (begin < end) {
    auto data = data_;
    Steps inner{};
    for (std::size_t i = 0; i < kMostOperands && data[i] != nullptr; ++i) {
      data[i] += std::inner_product(index.begin(), index.end(), steps_[i].begin(), std::int64_t{0});
      inner[i] = steps_[i][0];
    }
    const auto count = std::min(sizes_[0] - index[0], end - begin);
    visit(data, inner, count);
    begin += count;
    index[0] = 0;
    for (std::size_t dim = 1; dim < sizes_.size() && ++index[dim] == sizes_[dim]; ++dim) {
      index[dim] = 0;
    }
  }
}

void run_blocks(const Tensor& out, ArrayRef<const Tensor*> inputs, const BlockFunction& block) {
  std::array<const Tensor*, kMostOperands> all{&out};
  std::array<const void*, kMostOperands> data{};
  bool is_plain = out.numel() <= kGrain && out.is_contiguous() && out.dtype() == block.gives;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& in = *(all[i + 1] = inputs[i]);
    is_plain =
        is_plain && in.dtype() == block.takes && in.is_contiguous() && in.numel() == out.numel();
    data[i] = in.data_ptr();
  }
  if (is_plain) {
    block.run(block.function, out.data_ptr(), data.data(), out.numel());
    return;
  }
  const ArrayRef<const Tensor*> operands(all.data(), inputs.size() + 1);
  walk_all(operands, [&](const Walk::Pointers& at, const Walk::Steps& steps, std::int64_t count) {
    run_buffered(block, operands, at, steps, count);
  });
}

void copy_elements(const Tensor& out, const Tensor& in) {
  const auto copy = converter(out.dtype(), in.dtype());
  walk_all({&out, &in}, [&](const Walk::Pointers& at, const Walk::Steps& steps,
                            std::int64_t count) { copy(at[0], steps[0], at[1], steps[1], count); });
}

Tensor prepare_write(const Tensor& out, const Tensor& in) {
  check_writable(out, in);
  // By address, since two tensors from from_blob have storages of their own.
  const auto span = [](const Tensor& tensor) {
    const auto* first = static_cast<const char*>(tensor.data_ptr());
    return std::pair(
        first, first + (tensor.element_size() * (tensor.is_contiguous()
                                                     ? tensor.numel()
                                                     : extent(tensor.sizes(), tensor.strides()))));
  };
  const auto written = span(out);
  const auto read = span(in);
  const bool is_apart = std::less_equal()(written.second, read.first) ||
                        std::less_equal()(read.second, written.first);
  const bool is_dense = out.is_contiguous() && in.is_contiguous() && in.numel() == out.numel();
  const bool is_same = written == read && in.dtype() == out.dtype() &&
                       (is_dense || (in.sizes() == out.sizes() && in.strides() == out.strides()));
  require(is_apart || is_same || !is_dense,
          "the tensor that is written to partly overlaps one that is read; clone that first");
  out.bump_version();
  return is_apart || is_same ? in : in.clone();
}

}  // namespace wick::cpu
