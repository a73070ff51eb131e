"""Exports well-known architectures with random weights, and compares `wick-ops run` with PyTorch.

usage: zoo.py WICK_OPS [--decompose] [--device DEVICE] [--keep FOLDER] [NAME...]

It needs torchvision, timm and transformers. Nothing is downloaded.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import timm
import torch
import torchvision
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

TOLERANCE = 1e-4  # of an output's largest value
Example = tuple[nn.Module, dict[str, Tensor]]


class Flat(nn.Module):
    """Takes the named inputs in order, and returns only tensors."""

    def __init__(self, model: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        if self.names == ["image"]:
            outputs = self.model(*inputs)
        else:
            outputs = self.model(**dict(zip(self.names, inputs, strict=True)))
        return [leaf for leaf in tree_leaves(outputs) if isinstance(leaf, Tensor)]


def from_torchvision(name: str) -> Example:
    options = {"weights_backbone": None} if name.startswith(("lraspp", "deeplab")) else {}
    shape = (1, 3, 4, 32, 32) if name == "r3d_18" else (1, 3, 64, 64)
    return torchvision.models.get_model(name, **options), {"image": torch.randn(shape)}


def from_timm(name: str) -> Example:
    model = timm.create_model(name)
    return model, {"image": torch.randn(1, *model.default_cfg["input_size"])}


def from_transformers(name: str) -> Example:
    config = transformers.AutoConfig.for_model(name)
    small = {"vocab_size": 100, "hidden_size": 64, "intermediate_size": 96, "head_dim": 16}
    small |= {"num_attention_heads": 4, "num_key_value_heads": 2, "num_hidden_layers": 2}
    small |= {"decoder_layers": 2, "decoder_attention_heads": 4, "rotary_dim": 8}
    small |= {"pad_token_id": 0, "use_cache": False}
    if name == "whisper":
        small |= {"max_source_positions": 20, "num_key_value_heads": 4}
    for key, value in small.items():
        if hasattr(config, key) and not isinstance(getattr(type(config), key, None), property):
            setattr(config, key, value)
    model = transformers.AutoModel.from_config(config)
    tokens = torch.randint(1, 100, (2, 9))
    inputs = {
        "input_ids": {
            "input_ids": tokens,
            "attention_mask": (torch.arange(18) < 15).view(2, 9).long(),
        },
        "pixel_values": {"pixel_values": torch.randn(1, 3, 224, 224)},
        "input_values": {"input_values": torch.randn(1, 2000)},
        "input_features": {"input_features": torch.randn(2, 80, 40)},
    }[model.main_input_name]
    if config.is_encoder_decoder:
        inputs["decoder_input_ids"] = tokens[:, :5].clone()
    return model, inputs


SOURCES: dict[Callable[[str], Example], str] = {
    from_torchvision: "resnet18 squeezenet1_1 shufflenet_v2_x0_5 mobilenet_v3_small mnasnet0_5 "
    "efficientnet_b0 regnet_y_400mf googlenet swin_v2_t lraspp_mobilenet_v3_large r3d_18",
    from_timm: "vit_tiny_patch16_224 convnextv2_atto mobilevit_xxs levit_128s ghostnet_050 "
    "poolformer_s12 tf_efficientnet_lite0 edgenext_xx_small pvt_v2_b0 resnest14d",
    from_transformers: "gpt2 roberta distilbert albert deberta-v2 bart gpt_neox gptj opt bloom "
    "qwen2 mistral gemma2 phi whisper wav2vec2 dinov2 clip_vision_model",
}
MODELS = {name: partial(make, name) for make, names in SOURCES.items() for name in names.split()}


def problem(command: list[str], path: Path, wanted: list[Tensor]) -> str:
    """Empty if the model gives the outputs."""
    files = ["--inputs", path.with_suffix(".in"), "--outputs", path.with_suffix(".out")]
    done = subprocess.run([*command, "run", path, *files], capture_output=True, text=True)
    if done.returncode != 0:
        return done.stderr.strip()
    found = load_file(path.with_suffix(".out"))
    for index, right in enumerate(wanted):
        got = found[str(index)]
        if (got.dtype, got.shape) != (right.dtype, right.shape):
            return f"output {index} is {got.dtype} {list(got.shape)}"
        if not (got - right).abs().max() <= TOLERANCE * right.abs().max():
            return f"output {index} is off by {(got - right).abs().max() / right.abs().max():.1e}"
    return ""


def check(name: str, command: list[str], folder: Path, decomposes: bool) -> str:
    torch.manual_seed(0)
    inner, named = MODELS[name]()
    model, inputs = Flat(inner, list(named)).eval().requires_grad_(False), tuple(named.values())
    program = torch.export.export(model, inputs)
    path = folder / f"{name}.pt2"
    torch.export.save(program.run_decompositions() if decomposes else program, path)
    save_file({str(i): tensor for i, tensor in enumerate(inputs)}, path.with_suffix(".in"))
    return problem(command, path, model(*inputs))


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--decompose", action="store_true", help="to Core ATen")
    parser.add_argument("--device", default="cpu", help="Wick's; PyTorch runs on the CPU")
    parser.add_argument("--keep", type=Path, help="a folder for the exported files")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    command = [options.command, "--device", options.device]
    names, passed = options.names or list(MODELS), 0
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                found = check(name, command, options.keep or Path(scratch), options.decompose)
            except Exception as error:
                found = f"PyTorch did not export it: {error!r:.200}"
        passed += not found
        print(f"{name}: {found or 'ok'}", flush=True)
    print(f"{passed} of {len(names)} models from PyTorch {torch.__version__} run unchanged")
    return int(passed < len(names))


if __name__ == "__main__":
    sys.exit(main())
