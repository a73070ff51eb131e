#include <cmath>

#include "runtime/cpu/gemm.h"
#include "runtime/cpu/rows.h"
#include "runtime/cpu/softmax.h"
#include "runtime/generated/kernels.h"

namespace wick {
namespace {

/// Gives each head of keys or values to a group of query heads.
Tensor shared_by(const Tensor& heads, std::int64_t count) {
  require(heads.size(-3) > 0 && count % heads.size(-3) == 0, count, " query heads cannot share ",
          heads.size(-3), " heads evenly");
  const auto raised = heads.unsqueeze(-3);
  return raised.expand(with_size(raised.sizes(), raised.dim() - 3, count / heads.size(-3)))
      .flatten(-4, -3);
}

/// Then PyTorch gives zeros, for any dtype.
bool is_empty(const Tensor& query, const Tensor& key, const Tensor& value) {
  return query.numel() == 0 || key.numel() == 0 || value.numel() == 0;
}

/// The arguments, checked, in the dtype that they are computed in.
struct Attention {
  Attention(const Tensor& queries, const Tensor& keys, const Tensor& values,
            const std::optional<Tensor>& mask, bool causal, std::optional<double> factor,
            bool shares_heads)
      : is_causal(causal) {
    require((queries.is_floating_point() || is_empty(queries, keys, values)) &&
                keys.dtype() == queries.dtype() && values.dtype() == queries.dtype(),
            "needs one floating-point dtype, not ", queries.dtype(), ", ", keys.dtype(), " and ",
            values.dtype());
    require(queries.dim() >= 2 && keys.dim() >= 2 && values.dim() >= 2 &&
                queries.size(-1) == keys.size(-1) && keys.size(-2) == values.size(-2),
            "the sizes ", queries.sizes(), ", ", keys.sizes(), " and ", values.sizes(),
            " of the query, key and value do not fit");
    query = widened(queries);
    key = widened(shares_heads ? shared_by(keys, queries.size(-3)) : keys);
    value = widened(shares_heads ? shared_by(values, queries.size(-3)) : values);
    scale = factor.value_or(
        1 / std::sqrt(static_cast<double>(std::max<std::int64_t>(queries.size(-1), 1))));
    batch = broadcast_sizes(broadcast_sizes(leading(query.sizes(), -2), leading(key.sizes(), -2)),
                            leading(value.sizes(), -2));
    if (mask && mask->defined()) {
      require(!is_causal, "takes a mask or is_causal, not both");
      require(mask->dtype() == kBool || mask->is_floating_point(),
              "a mask must be bool or floating-point, not ", mask->dtype());
      require(broadcast_sizes(score_sizes(), mask->sizes()) == IntArrayRef(score_sizes()),
              "a mask of sizes ", mask->sizes(), " does not fit scores of sizes ", score_sizes());
      bias = (mask->dtype() == kBool ? where(*mask, 0.0, -HUGE_VAL) : *mask).to(query.dtype());
    }
  }

  [[nodiscard]] Dims score_sizes() const { return joined(batch, {query.size(-2), key.size(-2)}); }

  Tensor query;
  Tensor key;
  Tensor value;
  Tensor bias;  ///< the mask, as something to add
  Dims batch;
  double scale;
  bool is_causal;
};

/// One matrix of `tensor`, broadcast to `batch`, counting in row-major order.
template <typename T>
cpu::Matrix<T> matrix_at(const Tensor& tensor, IntArrayRef batch, std::int64_t index) {
  const T* data = tensor.data_ptr<T>();
  for (auto dim = tensor.dim() - 3, outer = std::ssize(batch) - 1; dim >= 0; --dim, --outer) {
    data += index % batch[outer] % tensor.sizes()[dim] * tensor.strides()[dim];
    index /= batch[outer];
  }
  return {.data = data, .down = tensor.stride(-2), .across = tensor.stride(-1)};
}

/// Turns the first `seen` of `length` scores into weights, and the rest into zeros. Returns what
/// the weights still have to be multiplied by. A query that may attend to nothing gives zeros, not
/// NaN.
template <typename T>
T weigh(T* scores, std::int64_t seen, std::int64_t length) {
  std::fill(scores + seen, scores + length, 0);
  const auto greatest = cpu::greatest_of(scores, seen);
  const auto total =
      cpu::exponentiate(scores, seen, greatest == furthest<T>(false) ? 0 : greatest, scores);
  return total == 0 ? 0 : static_cast<T>(1 / total);
}

/// Works on a few queries at a time, so that their scores never leave the cache.
template <typename T>
class Attender {
 public:
  static constexpr std::int64_t kQueries = 96;

  Attender(const Attention& given, const Tensor& bias)
      : given_(&given),
        bias_(&bias),
        scores_(allocate({std::min(kQueries, given.query.size(-2)), given.key.size(-2)},
                         scalar_type_of<T>())) {}

  /// For the queries of one head from `first` on.
  void run(std::int64_t head, std::int64_t first, T* out) const {
    const auto& given = *given_;
    const auto rows = std::min(kQueries, given.query.size(-2) - first);
    const auto length =
        given.is_causal ? std::min(given.key.size(-2), first + rows) : given.key.size(-2);
    const auto width = given.value.size(-1);
    auto* scores = scores_.data_ptr<T>();
    auto queries = matrix_at<T>(given.query, given.batch, head);
    queries.data = queries.at(first, 0);
    auto keys = matrix_at<T>(given.key, given.batch, head);
    std::swap(keys.down, keys.across);
    if (bias_->defined()) {
      const auto bias = matrix_at<T>(*bias_, given.batch, head);
      for (std::int64_t row = 0; row < rows; ++row) {
        std::copy_n(bias.at(first + row, 0), length, scores + (row * length));
      }
    }
    cpu::multiply<T>({.rows = rows,
                      .columns = length,
                      .depth = given.query.size(-1),
                      .a = queries,
                      .b = keys,
                      .out = scores,
                      .out_down = length,
                      .alpha = static_cast<T>(given.scale),
                      .adds = bias_->defined()});
    std::array<T, kQueries> all_factors{};
    T* factors = all_factors.data();
    cpu::vectorized<T>([&] {
      for (std::int64_t row = 0; row < rows; ++row) {
        factors[row] = weigh(scores + (row * length),
                             given.is_causal ? std::min(length, first + row + 1) : length, length);
      }
    });
    cpu::multiply<T>({.rows = rows,
                      .columns = width,
                      .depth = length,
                      .a = {.data = scores, .down = length},
                      .b = matrix_at<T>(given.value, given.batch, head),
                      .out = out,
                      .out_down = width});
    for (std::int64_t row = 0; row < rows; ++row) {
#pragma omp simd
      for (std::int64_t i = 0; i < width; ++i) {
        out[(row * width) + i] *= factors[row];
      }
    }
  }

 private:
  const Attention* given_;
  const Tensor* bias_;  ///< with contiguous rows
  Tensor scores_;
};

}  // namespace

Tensor cpu::attention(const Tensor& query, const Tensor& key, const Tensor& value,
                      const std::optional<Tensor>& attn_mask, double dropout_p, bool is_causal,
                      std::optional<double> scale, bool enable_gqa) {
  if (dropout_p != 0) {
    return composite::attention(query, key, value, attn_mask, dropout_p, is_causal, scale,
                                enable_gqa);
  }
  const Attention given(query, key, value, attn_mask, is_causal, scale, enable_gqa);
  const auto queries = query.size(-2);
  const auto keys = key.size(-2);
  const auto width = value.size(-1);
  if (is_empty(query, key, value)) {
    return zeros(joined(given.batch, {queries, width}), query.dtype());
  }
  auto bias = given.bias;
  if (bias.defined()) {
    bias = bias.expand(broadcast_sizes(bias.sizes(), {1, keys}))
               .contiguous()
               .expand(given.score_sizes());
  }
  const auto out = allocate(joined(given.batch, {queries, width}), given.query.dtype());
  visit_floating(query.dtype(), [&]<typename T>() {
    constexpr auto kQueries = Attender<T>::kQueries;
    const auto blocks = divide_up(queries, kQueries);
    auto* results = out.data_ptr<T>();
    parallel_for(checked_numel(given.batch) * blocks, std::min(queries, kQueries) * keys * 8,
                 [&](std::int64_t begin, std::int64_t end) {
                   const Attender<T> attender(given, bias);
                   for (auto task = begin; task < end; ++task) {
                     const auto first = task % blocks * kQueries;
                     attender.run(task / blocks, first,
                                  results + (((task / blocks * queries) + first) * width));
                   }
                 });
  });
  return as_dtype(out, query.dtype());
}

Tensor composite::attention(const Tensor& query, const Tensor& key, const Tensor& value,
                            const std::optional<Tensor>& attn_mask, double dropout_p,
                            bool is_causal, std::optional<double> scale, bool enable_gqa) {
  const Attention given(query, key, value, attn_mask, is_causal, scale, enable_gqa);
  auto scores = (given.query * given.scale).matmul(given.key.transpose(-2, -1));
  if (is_causal) {
    scores = scores + full({query.size(-2), key.size(-2)}, -HUGE_VAL, scores.options()).triu(1);
  }
  Tensor weights;
  if (given.bias.defined()) {
    const auto is_shut = (given.bias == -HUGE_VAL).all(-1, true);
    weights = (scores + given.bias.masked_fill(is_shut, 0)).softmax(-1).masked_fill(is_shut, 0);
  } else {
    weights = scores.softmax(-1);
  }
  return wick::dropout(weights, dropout_p, true).matmul(given.value).to(query.dtype());
}

}  // namespace wick
