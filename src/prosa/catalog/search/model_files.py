"""Where the encoder's files are, and fetching them."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from prosa.core.errors import SetupError
from prosa.core.settings import Settings

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
DOWNLOAD_NOTICE = f"Downloading the table-search model {MODEL} (471 MB, once) from Hugging Face"

# The weights come last, so their presence means that a download is complete.
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FINGERPRINT_BYTES = 65_536
_ABANDONED_SECONDS = 120

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def find_model(settings: Settings) -> Path | None:
    """Without the network. Raises `SetupError` when PROSA_ENCODER_PATH does not hold the model."""
    if folder := settings.prosa_encoder_path:
        if missing := [name for name in _FILES if not (folder / name).is_file()]:
            raise SetupError(
                f"PROSA_ENCODER_PATH ({folder}) lacks {', '.join(missing)}. Copy the files of {MODEL} there."
            )
        return folder
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(MODEL, name, revision=_REVISION) for name in _FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def download_model(show_progress: bool) -> Path:
    """Into the Hugging Face cache, which other programs share."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not show_progress:
        disable_progress_bars()
    try:
        for name in _FILES:
            folder = Path(hf_hub_download(MODEL, name, revision=_REVISION, token=False)).parent
            _remove_abandoned_parts(folder, idle_seconds=0 if name == _FILES[-1] else _ABANDONED_SECONDS)
    except Exception as error:
        raise SetupError(
            f"{MODEL} could not be downloaded ({type(error).__name__}). "
            "Check the network and the disk, or name a folder with a copy in PROSA_ENCODER_PATH."
        ) from error
    return folder


def _remove_abandoned_parts(snapshot: Path, idle_seconds: float) -> None:
    """The client neither resumes nor removes what a process that ended early, such as `prosa ask`, left."""
    for part in (snapshot.parent.parent / "blobs").glob("*.incomplete"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime >= idle_seconds:
                part.unlink()


def fingerprint(folder: Path) -> bytes:
    """Tells one model's vectors from another's, without reading all of the weights."""
    with (folder / _FILES[-1]).open("rb") as weights:
        weights.seek(max(0, weights.seek(0, os.SEEK_END) - _FINGERPRINT_BYTES))
        return hashlib.sha256(weights.read()).digest()
