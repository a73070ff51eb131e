// usage: transformer FILE
// Runs the language model that save_transformer.py saved, and compares its output with PyTorch's.

#include <wick/wick.h>

#include <iostream>

namespace {

using wick::Tensor;

class Model {
 public:
  Model(wick::NamedTensors weights, std::int64_t heads)
      : weights_(std::move(weights)), heads_(heads) {}

  /// From tokens of sizes [batch, length] to the scores of each next token.
  Tensor operator()(const Tensor& tokens) const {
    auto x = wick::embedding(weights_.at("tokens.weight"), tokens) +
             weights_.at("places.weight").slice(0, 0, tokens.size(1));
    for (int index = 0; weights_.contains(layer(index) + "norm1.weight"); ++index) {
      const auto name = layer(index);
      x += attend(name + "self_attn.", normalize(name + "norm1.", x));
      x += linear(name + "linear2.",
                  wick::gelu(linear(name + "linear1.", normalize(name + "norm2.", x))));
    }
    return linear("head.", normalize("encoder.norm.", x));
  }

 private:
  static std::string layer(int index) { return "encoder.layers." + std::to_string(index) + "."; }

  [[nodiscard]] Tensor linear(const std::string& name, const Tensor& x) const {
    return wick::linear(x, weights_.at(name + "weight"), weights_.at(name + "bias"));
  }

  [[nodiscard]] Tensor normalize(const std::string& name, const Tensor& x) const {
    return wick::layer_norm(x, {x.size(-1)}, weights_.at(name + "weight"),
                            weights_.at(name + "bias"));
  }

  [[nodiscard]] Tensor attend(const std::string& name, const Tensor& x) const {
    const auto parts = linear(name + "in_proj_", x)
                           .view({x.size(0), x.size(1), 3, heads_, -1})
                           .permute({2, 0, 3, 1, 4});
    const auto mixed =
        wick::scaled_dot_product_attention(parts[0], parts[1], parts[2], {}, 0, /*is_causal=*/true);
    return linear(name + "out_proj.", mixed.transpose(1, 2).flatten(2));
  }

  wick::NamedTensors weights_;
  std::int64_t heads_;
};

}  // namespace

int main(int argc, char** argv) try {
  wick::Metadata settings;
  const auto saved =
      wick::load_safetensors(argc > 1 ? argv[1] : "transformer.safetensors", &settings);
  const Model model(saved, std::stoi(settings.at("heads")));

  const auto scores = model(saved.at("example.input"));
  std::cout << "next tokens: " << scores.select(1, -1).argmax(-1) << '\n'
            << "largest difference from PyTorch: "
            << (scores - saved.at("example.output")).abs().max().item<float>() << '\n';
  return scores.allclose(saved.at("example.output"), 1e-4, 1e-5) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
