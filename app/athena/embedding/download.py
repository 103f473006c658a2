"""Gets a model's files from the Hugging Face hub, once."""

from dataclasses import dataclass
from pathlib import Path

from athena.errors import SetupError

_WEIGHTS = "onnx/model_quantized.onnx"
_TOKENIZER = "tokenizer.json"


@dataclass(frozen=True, slots=True)
class ModelFiles:
    weights: Path
    tokenizer: Path


def fetch_model(model: str, cache: Path) -> ModelFiles:
    """The files of a hub model, or of a folder with the same layout, given by its absolute path."""
    is_folder = Path(model).is_absolute()
    folder = Path(model) if is_folder else cache / "models" / model.replace("/", "--")
    for name in (_TOKENIZER, _WEIGHTS):
        if (folder / name).is_file():
            continue
        if is_folder:
            raise SetupError(f"The embedding model's folder {model} has no {name}.")
        _download(model, name, folder)
    return ModelFiles(weights=folder / _WEIGHTS, tokenizer=folder / _TOKENIZER)


def _download(model: str, name: str, folder: Path) -> None:
    # Imported here because it is slow to import, and only the first start needs it.
    from huggingface_hub import hf_hub_download

    try:
        # It locks, shows progress, and gives the file its name only once it is whole.
        hf_hub_download(model, name, local_dir=folder)
    except Exception as error:  # the hub's errors and its HTTP client's share no other base
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"Could not download {name} of the embedding model {model} ({cause}). "
            f"Check the name and the network, or put the file at {folder / name}."
        ) from error
