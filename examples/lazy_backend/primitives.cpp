#include "primitives.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace lazy::hlo {
namespace {

using wick::TensorList;

std::string listed(const Sizes& numbers) {
  return (std::ostringstream() << wick::IntArrayRef(numbers)).str();
}

/// MLIR spells a number that is not finite by its bits.
std::string spelled(double value, wick::ScalarType dtype) {
  const auto narrow = static_cast<float>(value);
  std::ostringstream text;
  if (dtype == wick::kFloat ? std::isfinite(narrow) : std::isfinite(value)) {
    text << std::scientific << std::setprecision(dtype == wick::kFloat ? 8 : 16)
         << (dtype == wick::kFloat ? narrow : value);
  } else {
    text << "0x" << std::hex
         << (dtype == wick::kFloat ? std::bit_cast<std::uint32_t>(narrow)
                                   : std::bit_cast<std::uint64_t>(value));
  }
  return text.str();
}

Value like(const Value& model, std::string form, std::vector<Value> inputs, const Sizes& sizes,
           std::function<Tensor(TensorList)> run) {
  return make({.form = std::move(form),
               .inputs = std::move(inputs),
               .sizes = sizes,
               .dtype = model->dtype,
               .run = std::move(run)});
}

}  // namespace

Value constant(double value, const Sizes& sizes, wick::ScalarType dtype) {
  return make({.form = "constant dense<" + spelled(value, dtype) + ">",
               .inputs = {},
               .sizes = sizes,
               .dtype = dtype,
               .run = [=](TensorList) {
                 return wick::full({}, value, wick::kDouble).to(dtype).expand(sizes);
               }});
}

Value convert(const Value& x, wick::ScalarType dtype) {
  return x->dtype == dtype ? x
                           : make({.form = "convert %",
                                   .inputs = {x},
                                   .sizes = x->sizes,
                                   .dtype = dtype,
                                   .run = [=](TensorList in) { return in[0].to(dtype); }});
}

Value broadcast(const Value& x, const Sizes& sizes) {
  Sizes dims(x->sizes.size());
  std::iota(dims.begin(), dims.end(), std::ssize(sizes) - std::ssize(dims));
  return x->sizes == sizes ? x
                           : like(x, "broadcast_in_dim %, dims = " + listed(dims), {x}, sizes,
                                  [=](TensorList in) { return in[0].expand(sizes); });
}

Value reshape(const Value& x, const Sizes& sizes) {
  return x->sizes == sizes ? x : like(x, "reshape %", {x}, sizes, [=](TensorList in) {
    return in[0].reshape(sizes);
  });
}

Value transpose(const Value& x, const Sizes& order) {
  Sizes sizes;
  std::ranges::transform(order, std::back_inserter(sizes), [&](std::int64_t dim) {
    return x->sizes.at(static_cast<std::size_t>(dim));
  });
  return like(x, "transpose %, dims = " + listed(order), {x}, sizes,
              [=](TensorList in) { return in[0].permute(order); });
}

Value slice(const Value& x, std::size_t dim, std::int64_t start, std::int64_t end,
            std::int64_t step) {
  auto sizes = x->sizes;
  std::ostringstream form;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    form << (i == 0 ? "slice % [" : ", ") << (i == dim ? start : 0) << ':'
         << (i == dim ? end : sizes[i]) << ':' << (i == dim ? step : 1);
  }
  sizes.at(dim) = end > start ? ((end - start - 1) / step) + 1 : 0;
  return like(x, form.str() + "]", {x}, sizes, [=](TensorList in) {
    return in[0].slice(static_cast<std::int64_t>(dim), start, end, step);
  });
}

Value elementwise(const std::string& name, const std::vector<Value>& inputs) {
  static const std::map<std::string, Tensor (*)(TensorList)> kernels{
      {"abs", [](TensorList in) { return in[0].abs(); }},
      {"add", [](TensorList in) { return in[0] + in[1]; }},
      {"cosine", [](TensorList in) { return in[0].cos(); }},
      {"divide", [](TensorList in) { return in[0] / in[1]; }},
      {"exponential", [](TensorList in) { return in[0].exp(); }},
      {"exponential_minus_one",
       [](TensorList in) { return wick::where(in[0] < 0, in[0].elu(), in[0].exp() - 1); }},
      {"log", [](TensorList in) { return in[0].log(); }},
      {"logistic", [](TensorList in) { return in[0].sigmoid(); }},
      {"maximum", [](TensorList in) { return in[0].maximum(in[1]); }},
      {"minimum", [](TensorList in) { return in[0].minimum(in[1]); }},
      {"multiply", [](TensorList in) { return in[0] * in[1]; }},
      {"negate", [](TensorList in) { return -in[0]; }},
      {"rsqrt", [](TensorList in) { return in[0].rsqrt(); }},
      {"sine", [](TensorList in) { return in[0].sin(); }},
      {"sqrt", [](TensorList in) { return in[0].sqrt(); }},
      {"tanh", [](TensorList in) { return in[0].tanh(); }}};
  return like(inputs[0], name + (inputs.size() == 1 ? " %" : " %, %"), inputs, inputs[0]->sizes,
              kernels.at(name));
}

Value select_if_greater(const Value& a, const Value& b, const Value& if_so, const Value& if_not) {
  const auto test = make({.form = "compare GT, %, %",
                          .inputs = {a, b},
                          .sizes = a->sizes,
                          .dtype = wick::kBool,
                          .run = [](TensorList in) { return in[0] > in[1]; }});
  return like(if_so, "select %, %, %", {test, if_so, if_not}, a->sizes,
              [](TensorList in) { return wick::where(in[0], in[1], in[2]); });
}

Value dot(const Value& a, const Value& b) {
  return like(a, "dot_general %, %, contracting_dims = [1] x [0]", {a, b},
              {a->sizes[0], b->sizes[1]}, [](TensorList in) { return in[0].mm(in[1]); });
}

Value reduce(const std::string& name, const Value& x, const Sizes& dims) {
  Sizes sizes;
  for (std::int64_t dim = 0; dim < std::ssize(x->sizes); ++dim) {
    if (!std::ranges::binary_search(dims, dim)) {
      sizes.push_back(x->sizes[static_cast<std::size_t>(dim)]);
    }
  }
  const bool is_sum = name == "add";
  return like(
      x, "reduce(% init: %) applies stablehlo." + name + " across dimensions = " + listed(dims),
      {x, constant(is_sum ? 0 : -HUGE_VAL, {}, x->dtype)}, sizes,
      [=](TensorList in) { return is_sum ? in[0].sum(dims) : in[0].amax(dims); });
}

}  // namespace lazy::hlo
