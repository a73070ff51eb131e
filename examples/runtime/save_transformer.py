"""Saves a small language model for transformer.cpp, with an input and PyTorch's output for it."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

WORDS, LENGTH, WIDTH, HEADS = 40, 12, 16, 2


def main() -> None:
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(
        WIDTH, HEADS, 2 * WIDTH, activation="gelu", batch_first=True, norm_first=True
    )
    parts = {
        "tokens": nn.Embedding(WORDS, WIDTH),
        "places": nn.Embedding(LENGTH, WIDTH),
        "encoder": nn.TransformerEncoder(layer, 2, nn.LayerNorm(WIDTH), enable_nested_tensor=False),
        "head": nn.Linear(WIDTH, WORDS),
    }
    model = nn.ModuleDict(parts).eval().requires_grad_(False)
    # The layers start as copies, with zeros for biases, which would hide a mistake in loading.
    for parameter in model.parameters():
        parameter += torch.randn_like(parameter) / 5

    tokens = torch.randint(WORDS, (3, LENGTH))
    mask = nn.Transformer.generate_square_subsequent_mask(LENGTH)
    scores = model.head(model.encoder(model.tokens(tokens) + model.places.weight, mask))
    tensors = model.state_dict() | {"example.input": tokens, "example.output": scores}
    save_file(tensors, Path(__file__).with_name("transformer.safetensors"), {"heads": str(HEADS)})


if __name__ == "__main__":
    main()
