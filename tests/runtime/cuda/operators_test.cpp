// The GPU's results and gradients against the CPU's.

#include <random>
#include <thread>

#include "tests/runtime/cuda/gpu.h"

namespace wick {
namespace {

using Tensors = std::vector<Tensor>;

constexpr std::array kDtypes{kBool, kByte, kChar,     kShort, kInt,
                             kLong, kHalf, kBFloat16, kFloat, kDouble};
constexpr std::array kReals{kHalf, kBFloat16, kFloat, kDouble};

Tensor sample(IntArrayRef sizes, ScalarType dtype = kFloat) {
  const auto normal = randn(sizes, kDouble);
  return dtype == kBool ? normal > 0 : (normal * (is_floating_point(dtype) ? 1 : 9)).to(dtype);
}

/// On the GPU, with the same strides and the same place in its storage.
Tensor mirrored(const Tensor& x) {
  const auto stored = x.detach().as_strided({x.impl().storage->bytes / x.element_size()}, {1}, 0);
  return stored.cuda().as_strided(x.sizes(), x.strides(), x.storage_offset()).detach();
}

/// Either both devices refuse, or they agree. So do the gradients of the inputs that need one.
void check(const TensorFunction& function, const Tensors& inputs, double slack = 0) {
  Tensors moved;
  for (const auto& input : inputs) {
    moved.push_back(mirrored(input).requires_grad_(input.requires_grad()));
  }
  Tensors wanted;
  if (const auto refusal = error_from([&] { return wanted = function(inputs); });
      !refusal.empty()) {
    EXPECT_EQ(error_from([&] { return function(moved); }), refusal);
    return;
  }
  const auto found = function(moved);
  Tensors roots;
  Tensors seeds;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_TRUE(matches(found.at(i), wanted[i], slack)) << "result " << i;
    if (wanted[i].requires_grad()) {
      const auto seed = sample(wanted[i].sizes(), wanted[i].dtype());
      roots.insert(roots.end(), {wanted[i], found[i]});
      seeds.insert(seeds.end(), {seed, seed.cuda()});
    }
  }
  autograd::backward(roots, seeds);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].requires_grad()) {
      EXPECT_TRUE(matches(moved[i].grad(), inputs[i].grad(), slack)) << "gradient " << i;
    }
  }
}

Tensor trainable(IntArrayRef sizes, ScalarType dtype = kFloat) {
  return sample(sizes, dtype).requires_grad_();
}

/// Pairs that take each path of the elementwise kernels.
std::vector<Tensors> layouts(ScalarType dtype) {
  const auto make = [&](IntArrayRef sizes) { return sample(sizes, dtype); };
  const std::vector<std::int64_t> many(10, 2);
  return {{make({4, 16}), make({4, 16})},
          {make({4, 16}), make({16})},
          {make({4, 16}), make({4, 1})},
          {make({4, 32}).slice(1, 16), make({})},
          {make({17}).slice(0, 1), make({16})},
          {make({7, 5}).t(), make({5, 14}).slice(1, 0, 14, 2)},
          {make(many).permute({9, 8, 7, 6, 5, 4, 3, 2, 1, 0}), make(many)},
          {make({0, 3}), make({3})},
          {make({3, 8}), sample({3, 8}, kChar)}};
}

using GpuOperators = OnGpu;
using T = const Tensor&;

TEST_F(GpuOperators, ScattersCombineInEachWay) {
  for (const auto dtype : {kShort, kLong, kBFloat16, kFloat, kDouble}) {
    const auto index = sample({9, 3}, kLong).remainder(4);
    for (const auto* reduce : {"prod", "amax", "amin", "mean"}) {
      check([&](const Tensor& x, const Tensor& at,
                const Tensor& src) { return x.scatter_reduce(0, at, src, reduce); },
            {sample({4, 3}, dtype), index, sample({9, 3}, dtype)}, 1);
    }
    check(
        [](const Tensor& x, const Tensor& at, const Tensor& src) { return x.scatter(1, at, src); },
        {sample({9, 3}, dtype), index.argsort(1), sample({9, 3}, dtype)});
  }
}

TEST_F(GpuOperators, BitwiseAndElementaryFunctions) {
  for (const auto dtype : kDtypes) {
    const Tensors inputs{sample({4, 16}, dtype), sample({16}, dtype)};
    check(
        [](const Tensor& a, const Tensor& b) {
          return Tensors{a.bitwise_and(b), a.bitwise_or(b), a.bitwise_xor(b)};
        },
        inputs);
    check([](const Tensor& a,
             const Tensor& b) { return Tensors{a.atan2(b), a.asinh(), a.trunc(), a.fmod(3)}; },
          inputs);
  }
}

TEST_F(GpuOperators, ConvertEveryDtypeToEveryOtherInEachDirection) {
  for (const auto from : kDtypes) {
    const auto x = sample({3, 32}, from);
    EXPECT_TRUE(x.to("cuda").cpu().equal(x)) << from;
    for (const auto to : kDtypes) {
      SCOPED_TRACE(testing::Message() << from << " to " << to);
      EXPECT_TRUE(x.cuda().to(to).cpu().equal(x.to(to)));
      EXPECT_TRUE(x.t().to("cuda", to).t().to("cpu", kDouble).equal(x.to(to).to(kDouble)));
      EXPECT_TRUE(matches(zeros({2, 3, 32}, dtype(to).device(kCUDA)).copy_(x),
                          x.to(to).expand({2, 3, 32})));
      EXPECT_TRUE(zeros({32, 3}, to).t().copy_(x.cuda()).equal(x.to(to)));
      EXPECT_TRUE(matches(empty({32}, dtype(to).device(kCUDA)).copy_(x[0][0]),
                          x[0][0].to(to).expand({32})));
    }
  }
}

TEST_F(GpuOperators, MatchElementwiseForEachDtypeAndLayout) {
  const std::vector<TensorFunction> functions{
      [](T a, T b) { return std::tuple(a + b, a * b, a / b, a * 3, a.maximum(b), a.minimum(b)); },
      [](T a, T b) {
        return std::tuple(a == b, a != b, a < b, a <= 1, a > 0.5, where(a > b, a, b),
                          a.masked_fill(b > 0, 2));
      },
      [](T a, T b) { return std::tuple(a - b, 2 - a, a.abs(), -a, a.sign(), a.relu(), a.pow(2)); },
      [](T a, T b) {
        const auto divisor = where(b == 0, 3, b);
        return std::tuple(a % divisor, a.div(divisor, "floor"), a.div(divisor, "trunc"));
      },
      [](T a, T b) { return std::tuple(a.isclose(b, 0.5, 0.1), a.abs().pow(b.abs() % 3)); },
      [](T a, T /*b*/) { return std::tuple(a.ceil(), a.floor(), a.round(), a.sin(), a.cos()); },
      [](T a, T b) {
        return std::tuple(a.clamp(-3, 3).exp(), b.log(), a.erf(), a.sqrt(), a.rsqrt());
      },
      [](T a, T b) { return std::tuple(a.reciprocal(), a.tanh(), b.sigmoid()); },
      [](T a, T b) {
        return std::tuple(a.round(1), a.silu(), b.gelu(), a.gelu("tanh"), a.selu(), a.leaky_relu());
      },
      [](T a, T b) { return a.clone().add_(b, 2).mul_(b).relu_(); }};
  for (const auto dtype : kDtypes) {
    for (const auto& inputs : layouts(dtype)) {
      for (std::size_t i = 0; i < functions.size(); ++i) {
        SCOPED_TRACE(testing::Message()
                     << "function " << i << " of " << dtype << inputs[0].sizes());
        check(functions[i], inputs);
      }
    }
  }
}

TEST_F(GpuOperators, MatchTheGradientsOfActivations) {
  for (const auto dtype : {kFloat, kDouble}) {
    check(
        [](T x) {
          return std::tuple(x.tanh(), x.sigmoid(), x.relu(), x.silu(), x.gelu(), x.gelu("tanh"),
                            x.celu(2));
        },
        {trainable({8, 12}, dtype)}, 1);
  }
}

TEST_F(GpuOperators, MatchOnLargeTensorsWithATail) {
  for (const auto dtype : {kFloat, kBFloat16}) {
    check([](T a, T b) { return std::tuple(a.add(b, 2), a < b, a.to(kHalf), full_like(a, 1.5)); },
          {sample({200'003}, dtype), sample({200'003}, dtype)});
  }
  check([](T a, T b) { return a.t() * b; }, {sample({301, 703}), sample({703, 301})});
}

TEST_F(GpuOperators, ReduceAlongAnyDimensions) {
  const std::vector<std::vector<std::int64_t>> choices{{0}, {1}, {2}, {0, 1}, {1, 2}, {0, 2}, {}};
  for (const auto dtype : kDtypes) {
    for (const auto& x : {sample({3, 70, 19}, dtype), sample({5, 1, 48}, dtype).transpose(0, 2)}) {
      for (const auto& dims : choices) {
        SCOPED_TRACE(testing::Message() << dtype << x.sizes() << IntArrayRef(dims));
        check([&](T y) { return std::tuple(y.sum(dims), y.amax(dims, true), y.amin(dims)); }, {x},
              1);
        if (dims.size() == 1) {
          check(
              [&](T y) {
                return std::tuple_cat(y.max(dims[0]), y.min(dims[0]),
                                      std::tuple(y.cumsum(dims[0])));
              },
              {x}, 1);
        }
      }
    }
  }
  check([](T x) { return std::tuple(x.sum(0), x.sum(1), x.cumsum(0)); }, {sample({0, 3})});
  for (const auto& x :
       {sample({2, 3, 4, 1, 5, 3}), sample({4, 3, 2, 5, 1, 3}).permute({2, 1, 0, 4, 3, 5})}) {
    check(
        [](T y) {
          return std::tuple(y.sum({0, 2, 5}), y.sum({0, 2, 4}, true), y.sum(3),
                            y.sum({0, 1, 3, 5}));
        },
        {x}, 1);
  }
}

TEST_F(GpuOperators, ReduceLongLinesInSeveralPasses) {
  const auto reductions = [](T x) {
    return std::tuple(x.sum(), x.sum(0), x.mean(-1), x.argmax(), x.argmin(0), x.argmax(-1),
                      x.cumsum(0), x.cumsum(-1));
  };
  for (const auto& x :
       {sample({100'003}), sample({3, 20'001}), sample({9001, 5}), sample({60'000}, kChar)}) {
    check(reductions, {x}, 4);
  }
  check([](T x) { return x.cumsum(1); }, {sample({140'000, 3}, kShort)});
  const auto ties = zeros({50'000});
  ties[30'001].fill_(NAN);
  ties[40'000].fill_(NAN);
  check(
      [](T x) {
        return std::tuple(x.argmax(), x.argmin(), x.amax(), x.slice(0, 1, 30'000).argmax());
      },
      {ties});
  check([](T x) { return x.max(0); }, {full({3000}, -HUGE_VAL)});
}

TEST_F(GpuOperators, MatchSoftmaxAndLayerNorm) {
  for (const auto dtype : kReals) {
    for (const std::int64_t length : {1, 7, 40, 333, 1032, 2500, 17'000}) {
      SCOPED_TRACE(testing::Message() << dtype << length);
      check(
          [](T x) {
            return std::tuple(x.softmax(1), x.log_softmax(1), x.softmax(0), _softmax(x, 1, true));
          },
          {sample({3, length}, dtype) * 4}, 1);
      check([=](T x, T w, T b) { return native_layer_norm(x.t(), {length}, w, b, 1e-3); },
            {sample({length, 3}, dtype), sample({length}, dtype), sample({length}, dtype)}, 2);
    }
  }
  const auto tall = full({60'000, 2}, -2.3);
  tall[0].zero_();
  check([](T x) { return x.softmax(0).sum(0); }, {tall}, 4);
  check([](T x, T w) { return layer_norm(x, {4, 6}, w).softmax(0); },
        {trainable({5, 4, 6}), trainable({4, 6})}, 8);
}

// Several teams share a block, and only one of them has a line that float32 cannot hold.
TEST_F(GpuOperators, NormalizeEachLineWhateverItsNeighboursHold) {
  for (const std::int64_t length : {40, 1032, 2500}) {
    const auto normalize = [=](T x) { return std::tuple(layer_norm(x, {length}), x.softmax(1)); };
    const auto plain = sample({7, length});
    const auto mixed = plain.clone();
    mixed[1].mul_(1e25);
    mixed[5][3].fill_(NAN);
    check(normalize, {mixed}, 2);
    EXPECT_TRUE(
        std::get<0>(normalize(mixed.cuda()))[0].equal(std::get<0>(normalize(plain.cuda()))[0]));
  }
}

TEST_F(GpuOperators, TakeOperandsThatStartBetweenPacks) {
  const auto shifted = [](IntArrayRef sizes, std::int64_t count, ScalarType dtype) {
    return sample({count + 1}, dtype).slice(0, 1).view(sizes);
  };
  for (const auto dtype : {kBFloat16, kFloat}) {
    for (const auto& x : {sample({3, 64}, dtype), shifted({3, 64}, 192, dtype)}) {
      check([](T y, T w) { return std::tuple(layer_norm(y, {64}, w, w), y.softmax(1)); },
            {x, shifted({64}, 64, dtype)}, 2);
    }
  }
}

TEST_F(GpuOperators, SelectRowsOfAnyWidthAndAlignment) {
  for (const auto dtype : {kByte, kBFloat16, kFloat, kDouble}) {
    const auto table = sample({2, 5, 48}, dtype);
    for (const auto& [from, to] : {std::pair(0, 48), {0, 12}, {2, 34}, {1, 17}, {16, 19}}) {
      check(
          [](T x, T index) { return std::tuple(x.index_select(1, index), embedding(x[1], index)); },
          {table.slice(2, from, to), tensor({4, 0, 4, 2})});
    }
  }
}

TEST_F(GpuOperators, SortStablyWithNanLast) {
  for (const auto dtype : kDtypes) {
    const auto x = sample({5, 130}, dtype);
    if (is_floating_point(dtype)) {
      x[1].slice(0, 3, 9).copy_(tensor({NAN, -0.0, 0.0, -0.0, -HUGE_VAL, -NAN}));
    }
    check(
        [](T y) {
          return std::tuple_cat(y.sort(1), y.sort(0, true), y.topk(9),
                                y.flatten().topk(3, 0, false));
        },
        {x});
  }
  check([](T x) { return x.topk(0); }, {sample({2, 3})});
}

TEST_F(GpuOperators, IndexAndJoin) {
  const auto places = (rand({6, 40}) * 5).to(kLong);
  for (const auto dtype : kDtypes) {
    SCOPED_TRACE(dtype);
    check(
        [](T x, T index) {
          return std::tuple(x.gather(0, index), x.scatter_add(0, index, x.gather(0, index)),
                            x.index_select(1, index[0].to(kInt)), embedding(x, index));
        },
        {sample({40, 5}, dtype).t(), places}, 1);
    check(
        [](T a, T b, T c) {
          return std::tuple(cat({a, b, a.slice(1, 0, 0)}, 1), cat({a, a}), cat({c, c}),
                            cat({a, b.to(kDouble)}, 1), stack(Tensors(70, b), 1),
                            cat({a.t(), b.t()}));
        },
        {sample({3, 16}, dtype), sample({3, 5}, dtype), sample({9}, dtype).slice(0, 1)});
  }
  const std::vector<std::int64_t> many(10, 2);
  check([](T x, T index) { return x.gather(4, index); },
        {trainable(many), (rand(many) * 2).to(kLong).permute({9, 8, 7, 6, 5, 4, 3, 2, 1, 0})}, 1);
}

TEST_F(GpuOperators, MultiplyMatricesOfAnyLayout) {
  for (const auto dtype : {kByte, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble}) {
    const auto forms = [&](std::int64_t rows, std::int64_t columns) {
      return Tensors{sample({rows, columns}, dtype), sample({columns, rows}, dtype).t(),
                     sample({rows, columns + 3}, dtype).slice(1, 2, columns + 2),
                     sample({rows, columns, 2}, dtype).select(2, 1),
                     sample({1, columns}, dtype).expand({rows, columns})};
    };
    for (const auto& [m, k, n] : {std::tuple(5, 7, 3), {1, 6, 4}, {4, 1, 1}, {2, 0, 3}}) {
      for (const auto& a : forms(m, k)) {
        for (const auto& b : forms(k, n)) {
          SCOPED_TRACE(testing::Message()
                       << dtype << a.sizes() << a.strides() << b.sizes() << b.strides());
          check(
              [](T x, T y, T bias) {
                return std::tuple(x.mm(y), addmm(bias, x, y, 2, 3),
                                  stack({x, x * 2}).matmul(y.unsqueeze(0)));
              },
              {a, b, sample({n}, dtype)}, 2);
        }
      }
    }
  }
  check([](T bias, T x) { return addmm(bias, x, x, 0); }, {full({3}, NAN), sample({3, 3})}, 2);
}

TEST_F(GpuOperators, MatchConvolutionPoolingAndAttention) {
  for (const auto dtype : {kBFloat16, kFloat, kDouble}) {
    SCOPED_TRACE(dtype);
    check([](T x, T w, T b) { return conv2d(x, w, b, {2, 1}, {1, 2}, {1, 2}, 2); },
          {trainable({2, 4, 9, 8}, dtype), trainable({6, 2, 3, 2}, dtype), trainable({6}, dtype)},
          4);
    check([](T x) { return max_pool2d_with_indices(x, {3, 2}, {2, 2}, {1, 0}, {1, 2}, true); },
          {trainable({2, 3, 9, 8}, dtype)}, 1);
    check(
        [](T q, T k, T v, T mask) {
          return std::tuple(scaled_dot_product_attention(q, k, v, mask),
                            scaled_dot_product_attention(q, k, v, {}, 0, true));
        },
        {trainable({2, 3, 5, 8}, dtype), trainable({2, 3, 7, 8}, dtype),
         trainable({2, 3, 7, 4}, dtype), sample({5, 7}, kBool)},
        4);
  }
}

TEST_F(GpuOperators, RunAnLstmCellAsOneKernelAfterItsProducts) {
  const auto cell = [](T x, T h, T c, T w, T u, T b) { return lstm_cell(x, {h, c}, w, u, b, b); };
  for (const auto dtype : {kHalf, kFloat, kDouble}) {
    check(cell,
          {trainable({3, 4}, dtype), trainable({3, 5}, dtype), trainable({3, 5}, dtype),
           trainable({20, 4}, dtype), trainable({20, 5}, dtype), trainable({20}, dtype)},
          8);
  }
  const auto layer = [](T x, T h, T w, T u) {
    return std::get<0>(lstm(x, {h, h}, {w, u}, false, 1, 0, false, false, false));
  };
  const Tensors inputs{trainable({6, 2, 3}), trainable({1, 2, 4}), trainable({16, 3}),
                       trainable({16, 4})};
  check(layer, inputs, 8);
  std::map<std::string, int, std::less<>> calls;
  const CallbackGuard guard({.start = [&](const Call& call) { ++calls[std::string(call.name)]; }});
  layer(inputs[0].cuda(), inputs[1].cuda(), inputs[2].cuda(), inputs[3].cuda());
  EXPECT_EQ(calls["aten::_lstm_gates"], 6);
  EXPECT_EQ(calls["aten::sigmoid"], 0);
}

TEST_F(GpuOperators, MakeTheSameTensorsFromTheSameSeed) {
  for (const auto type : kReals) {
    const auto make = [&](Device device) {
      const Generator generator(7);
      const auto options = dtype(type).device(device);
      return Tensors{rand({300}, generator, options), randn({3, 100}, generator, options),
                     arange(-3, 9, 0.7, options),     arange(5, 900, 3, options.dtype(kInt)),
                     linspace(1, 2, 11, options),     eye(3, options)};
    };
    const auto wanted = make(kCPU);
    const auto found = make(kCUDA);
    EXPECT_TRUE(found[0].cpu().equal(wanted[0]));
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      EXPECT_TRUE(matches(found[i], wanted[i])) << type << i;
    }
  }
}

TEST_F(GpuOperators, TrainUnderAutocastWithNoCopyToTheCpu) {
  const auto x = randn({32, 8}, kCUDA);
  const auto labels = x.slice(1, 0, 3).argmax(1);
  const auto w = (randn({3, 8}, kCUDA) / 10).requires_grad_();
  optim::Adam optimizer({w}, {.lr = 0.1});
  Tensors losses;
  {
    const CallbackGuard guard({.start =
                                   [](const Call& call) {
                                     EXPECT_NE(call.name, "aten::_local_scalar_dense");
                                     if (call.name == "aten::copy_") {
                                       EXPECT_TRUE(call.inputs[0].to_tensor().is_cuda() ||
                                                   !call.inputs[1].to_tensor().is_cuda());
                                     }
                                   },
                               .needs_inputs = true});
    for (int step = 0; step < 30; ++step) {
      const AutocastGuard autocast;
      const auto scores = linear(dropout(x, 0.05, true), w);
      ASSERT_EQ(scores.dtype(), kBFloat16);
      optimizer.zero_grad();
      losses.emplace_back(cross_entropy_loss(scores, labels)).backward();
      optimizer.step();
    }
  }
  EXPECT_EQ(w.grad().dtype(), kFloat);
  EXPECT_LT(losses.back().item<double>(), losses.front().item<double>() / 2);
}

TEST_F(GpuOperators, RefuseToMixDevices) {
  const auto here = ones({2, 2});
  const auto there = here.cuda();
  const auto index = zeros({2, 2}, kLong);
  const std::vector<std::function<Tensor()>> calls{
      [&] { return here + there; },
      [&] { return there * here; },
      [&] { return here.add_(there); },
      [&] { return here[0][0].mul_(there[0][0]); },
      [&] { return here[0][0].div_(there[0][0]); },
      [&] { return add_out(here, there, there); },
      [&] { return where(here > 0, there, 0); },
      [&] { return here.fill_(there[0][0]); },
      [&] { return as_strided_scatter(here, there, {2, 2}, {2, 1}); },
      [&] { return here.mm(there); },
      [&] { return addmm(here, there, there); },
      [&] { return cat({here, there}); },
      [&] { return there.gather(0, index); },
      [&] { return here.index_select(0, index[0].cuda()); },
      [&] { return here.scatter_add(0, index, there); },
      [&] { return layer_norm(here, {2}, there[0]); },
      [&] { return conv2d(here.view({1, 2, 2}), there.view({1, 1, 2, 2})); },
      [&] { return scaled_dot_product_attention(here, here, there); }};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    EXPECT_THAT(error_from(calls[i]),
                testing::ContainsRegex("are on (cpu and cuda:0|cuda:0 and cpu)"))
        << i;
  }
  const auto weight = quantize_per_tensor(here, 1, 0, kQInt8);
  EXPECT_THAT(error_from([&] { return quantized::linear_prepack(weight, there[0]); }),
              HasSubstr("cpu and cuda:0"));
  EXPECT_NE(error_from([&] { return weight.cuda(); }), "");
}

TEST_F(GpuOperators, TakeANumberOnTheCpuAndSendItsGradientBack) {
  const auto scale = full({}, 3.0, requires_grad());
  const auto x = ones({4}, requires_grad());
  (scale * x.cuda()).sum().backward();
  EXPECT_EQ(printed(scale.grad()), "tensor(4.)");
  EXPECT_THAT(values(x.grad()), ElementsAre(3, 3, 3, 3));
  EXPECT_EQ(printed(arange(2, kCUDA)), "tensor([0, 1], device=cuda:0)");
}

TEST_F(GpuOperators, ReportABadIndexAtTheNextWaitAndGoOn) {
  const auto x = ones({3}, kCUDA);
  const auto bad = tensor({1, 3}, kCUDA);
  const auto picked = x.gather(0, bad);
  EXPECT_THAT(error_from([&] { return picked.cpu(); }),
              HasSubstr("the index 3 was out of range for dimension 0, of size 3"));
  EXPECT_THAT(values(picked.cpu()), ElementsAre(1, 0));
  EXPECT_THAT(error_from([&] { return x.scatter_add(0, -bad, x).sum().item(); }),
              HasSubstr("out of range"));
  // Another thread's wait does not keep it from this one.
  const auto again = x.gather(0, bad);
  std::jthread([] { EXPECT_NE(error_from([] { cuda::synchronize(); }), ""); }).join();
  EXPECT_THAT(error_from([&] { return again.cpu(); }), HasSubstr("the index 3"));
  EXPECT_THAT(error_from([&] { return bad % (bad - 1); }), HasSubstr("integer division by zero"));
}

/// Far too slow to emulate.
using GpuHugeTensors = OnGpu;

TEST_F(GpuHugeTensors, AreIndexedPast32Bits) {
  constexpr std::int64_t kRows = 65537;
  constexpr std::int64_t kColumns = 65539;
  try {
    const auto x = ones({kRows, kColumns}, dtype(kByte).device(kCUDA));
    x[-1][-2].fill_(9);
    EXPECT_EQ(x.sum().item<std::int64_t>(), (kRows * kColumns) + 8);
    EXPECT_EQ(x.argmax().item<std::int64_t>(), (kRows * kColumns) - 2);
    EXPECT_EQ((x.t() + 1).argmax().item<std::int64_t>(), ((kColumns - 1) * kRows) - 1);
    EXPECT_EQ(x.sum(0)[-2].item<std::int64_t>(), kRows + 8);
  } catch (const cuda::OutOfMemory& error) {
    GTEST_SKIP() << error.what();
  }
}

}  // namespace
}  // namespace wick
