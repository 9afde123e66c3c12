"""Model files: those that ship with Roombox, those from the model hub, and graphs derived from them."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from appliance.errors import InputError, RoomboxError
from appliance.files import replacing

log = logging.getLogger(__name__)
PACKAGE = Path(__file__).parents[1]
SHIPPED = PACKAGE / "models"


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    files: tuple[str, ...]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("roombox")


@dataclass(frozen=True)
class ModelFiles:
    folder: Path | None = None
    """Holds each model as `<owner>/<name>/`. With it, the hub is never asked."""

    def fetch(self, model: HubModel) -> Path:
        """The folder that holds the model's files. Only the first call on a machine needs the network."""
        if self.folder is not None:
            folder = self.folder.expanduser() / model.repository
            for name in model.files:
                if not (folder / name).is_file():
                    raise InputError(
                        folder / name, f"missing; it is a file of {model.repository} on huggingface.co"
                    )
            return folder
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import constants

        # The hub's documented cache layout. Its download code takes longer to import than a model to load.
        name = f"models--{model.repository.replace('/', '--')}"
        folder = Path(constants.HF_HUB_CACHE) / name / "snapshots" / model.revision
        for file in model.files:
            if not (folder / file).is_file():
                _download(model, file)
        return folder

    def derived(self, name: str, source: Path, recipe: list[str], build: Callable[[], bytes]) -> Path:
        """A graph made from the weights in `source` by the modules in `recipe`, rebuilt when either changes."""
        status = source.stat()
        key = hashlib.sha256(repr((source.resolve().name, status.st_size, status.st_mtime_ns)).encode())
        for module in recipe:
            key.update((PACKAGE / module).read_bytes())
        path = cache_folder() / "graphs" / f"{name}-{key.hexdigest()[:16]}.onnx"
        if not path.exists():
            log.info("Preparing %s. This happens once.", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(build())
            for outdated in set(path.parent.glob(f"{name}-*.onnx")) - {path}:
                outdated.unlink(missing_ok=True)
        return path


def _download(model: HubModel, file: str) -> None:
    from huggingface_hub import hf_hub_download

    log.info("Downloading %s of %s. This happens once.", file, model.repository)
    try:
        hf_hub_download(model.repository, file, revision=model.revision)
    except Exception as error:  # The hub lets its HTTP client's many errors through.
        raise RoomboxError(
            f"can't download {file} of {model.repository} ({error}). "
            "Connect to the internet once, or set inference.model_folder."
        ) from error
