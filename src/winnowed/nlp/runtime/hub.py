"""Pretrained weights, from the Hugging Face hub through its own cache, or from a folder."""

from pathlib import Path

from winnowed.config import DEFAULT_JUDGE_BASE, ENCODER_BASE, POLYGLOT_BASE
from winnowed.errors import ModelError

SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING_FILE = "1_Pooling/config.json"
# Our layers were trained on top of exactly these.
REVISIONS = {
    ENCODER_BASE: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    DEFAULT_JUDGE_BASE: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    POLYGLOT_BASE: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def source_folder(name_or_folder: str) -> Path:
    folder = Path(name_or_folder)
    if not folder.is_dir():
        folder = _download(name_or_folder)
    if missing := [file for file in SOURCE_FILES if not (folder / file).is_file()]:
        raise ModelError(
            f"The model {name_or_folder} lacks {', '.join(missing)}. If its download was cut "
            "short, try again; otherwise choose a BERT model with safetensors weights."
        )
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

    revision = REVISIONS.get(name)
    # A pinned revision cannot change, so a whole copy in the cache is not checked with the hub.
    held = [revision and try_to_load_from_cache(name, f, revision=revision) for f in SOURCE_FILES]
    if all(isinstance(path, str) for path in held):
        return Path(str(held[0])).parent
    try:
        wanted = [*SOURCE_FILES, POOLING_FILE]
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except (OSError, ValueError, HTTPError) as error:
        raise ModelError(
            f"Cannot download the model {name}: {error}. Check the name and the network, then try "
            f"again; or name a folder that holds {', '.join(SOURCE_FILES)}."
        ) from error
