"""Finished blocks on disk, so that a rerun goes on from them.

A checkpoint folder holds a manifest, which says whose it is, and a subfolder for each run of a stage, named
``KEY.vVERSION.FINGERPRINT``. The fingerprint covers the data and all that the stage reads. That name alone
keeps blocks of different methods or inputs apart. The manifest only catches a folder named by mistake.
"""

import hashlib
import json
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from .._version import __version__
from ..data.expression import Expression, table_column
from ..files import PathName, written_whole
from ..messages import InputError, tell, warn
from ..settings import JobSettings
from .fingerprint import fingerprint
from .stage import Arrays, Stage

FORMAT_VERSION = 2
_MANIFEST = "mi3net-checkpoint.json"
# What the subfolders of format 1 were called, for the stages whose version 1 is what that format holds.
_FORMAT_1_NAMES = {
    "exact-entropies": "entropies",
    "single-regulators": "cross_pairs",
    "regulator-pairs": "cross_pairs",
    "shuffled-targets": "centre_tile",
    "conditioning": "judge_block",
}


class Blocks:
    """The saved blocks of one run of a stage. ``older`` is a folder of format 1 that holds more of them."""

    def __init__(self, folder: Path, older: Path | None = None) -> None:
        self._folder, self._older = folder, older

    def load(self, block: object) -> Arrays | None:
        kept = _read(self._folder, block)
        return _read(self._older, block) if kept is None and self._older else kept

    def save(self, block: object, arrays: Arrays) -> None:
        try:
            self._folder.mkdir(exist_ok=True)
            with written_whole(_block_path(self._folder, block)) as stream:
                np.savez(stream, *arrays, count=len(arrays))
        except OSError as error:
            raise InputError(
                f"The checkpoint in {str(self._folder.parent)!r} cannot be written: {error.strerror}. "
                "The blocks saved so far are intact: make room and run the same job again."
            ) from error


class Checkpoint:
    """A folder that belongs to one job: one method, one set of options, one matrix."""

    def __init__(self, folder: PathName, method: str, expression: Expression, settings: JobSettings) -> None:
        self._folder = Path(folder).expanduser()
        # The data's digest covers the genes and samples chosen, in whatever order and form they were given.
        options = settings.params()
        for name in ("regulators", "targets", "genes", "sheet", "samples", "keep_genes"):
            options.pop(name, None)
        self._job = json.loads(
            json.dumps({"method": method, "data": _digest(expression, settings), **options})
        )
        try:
            self._stored = self._claim()
        except OSError as error:
            raise InputError(
                f"The checkpoint folder {str(folder)!r} cannot be used: {error.strerror}."
            ) from error
        self._unvisited = {entry.name for entry in self._folder.iterdir() if entry.is_dir()}
        self._announced: set[str] = set()
        self._latest: dict[int, tuple[object, str]] = {}

    def _claim(self) -> dict[str, object]:
        """The folder's manifest, once it is known to admit this job."""
        manifest, where = self._folder / _MANIFEST, repr(str(self._folder))
        if not manifest.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            if any(not entry.name.startswith(".") for entry in self._folder.iterdir()):
                raise InputError(f"The checkpoint folder {where} holds other files. Name a new or empty one.")
            return self._write_manifest(self._job)
        try:
            stored = dict(json.loads(manifest.read_bytes()))
            newer = stored["format_version"] > FORMAT_VERSION
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{_MANIFEST} in {where} is damaged. Name a new checkpoint folder.") from error
        if newer:
            raise InputError(
                f"The checkpoint in {where} is from a newer mi3net. Upgrade, or name a new folder."
            )
        if "method" not in stored:
            return self._write_manifest(self._job)
        # Under another release the same call may have other defaults, and prepare the data in another way.
        compared = self._job if stored.get("mi3net") == __version__ else ["method", "rng"]
        differences = [name for name in compared if stored.get(name, self._job[name]) != self._job[name]]
        if differences:
            raise InputError(
                f"The checkpoint in {where} belongs to another job: it differs in {', '.join(differences)}. "
                "Name a new folder, or delete this one."
            )
        return stored

    def _write_manifest(self, job: dict[str, object]) -> dict[str, object]:
        content = {"format_version": FORMAT_VERSION, "mi3net": __version__, **job}
        with written_whole(self._folder / _MANIFEST) as stream:
            stream.write(json.dumps(content, indent=1).encode())
        return content

    def release(self) -> None:
        """Leave the folder to the next job, because this one was refused and will come back changed."""
        if self._stored["format_version"] == FORMAT_VERSION:
            with suppress(OSError):
                self._write_manifest({})

    def blocks(
        self, stage: Stage, shared: Sequence[object], first: object, compute: Callable[[object], Arrays]
    ) -> Blocks:
        """Where this run of a stage keeps its blocks. ``first`` is its first block."""
        # Consecutive stages tend to share their largest inputs, which are then read only once.
        self._latest = {id(item): self._latest.get(id(item)) or (item, fingerprint(item)) for item in shared}
        inputs = fingerprint([self._job["data"], *(self._latest[id(item)][1] for item in shared)])
        folder = self._folder / f"{stage.key}.v{stage.version}.{inputs}"
        older = self._format_1_folder(stage, first, compute)
        if older or folder.exists():
            self._unvisited -= {folder.name, older.name if older else ""}
        elif self._announced.isdisjoint([stage.key, stage.title]) and any(
            name.startswith(f"{stage.key}.") or "." not in name for name in self._unvisited
        ):
            # A job runs its stages in a fixed order, so a true resumption meets the saved ones first.
            self._announced |= {stage.key, stage.title}
            tell(
                f"The checkpoint has no blocks of {stage.title!r} for this version of the method and these "
                "inputs, so that stage is computed again."
            )
        return Blocks(folder, older)

    def _format_1_folder(
        self, stage: Stage, first: object, compute: Callable[[object], Arrays]
    ) -> Path | None:
        """Format 1 did not record a stage's inputs, so a folder must prove itself by its first block."""
        name = _FORMAT_1_NAMES.get(stage.key)
        if self._stored["format_version"] != 1 or stage.version != 1 or name is None:
            return None
        if any(self._job.get(option, value) != value for option, value in self._stored.items()):
            return None
        kept = {folder: _read(folder, first) for folder in self._folder.glob(f"{name}-*")}
        if not any(kept.values()):
            return None
        fresh = compute(first)
        agreeing = [folder for folder, arrays in kept.items() if arrays and _alike(arrays, fresh)]
        return agreeing[0] if len(agreeing) == 1 else None


def _digest(expression: Expression, settings: JobSettings) -> str:
    digest = hashlib.sha256(json.dumps(list(expression.genes)).encode())
    for array in (expression.identity, expression.regulators, expression.targets):
        digest.update(array.astype(np.int64).tobytes())
    for block in expression.blocks(np.arange(len(expression.genes))):
        digest.update(block.data)
    for name in filter(None, [*(settings.strata or ()), *(settings.covariates or ()), settings.donor]):
        labels = table_column(expression.sample_table, name, "sample").astype(str).to_numpy(object)
        digest.update(pd.util.hash_array(labels).tobytes())
    return digest.hexdigest()


def _alike(these: Arrays, those: Arrays) -> bool:
    """Equal but for the rounding of float32."""
    return [np.shape(array) for array in these] == [np.shape(array) for array in those] and all(
        np.allclose(this, that, rtol=1e-5, atol=1e-5, equal_nan=True)
        for this, that in zip(these, those, strict=True)
    )


def _block_path(folder: Path, block: object) -> Path:
    return folder / f"{hashlib.sha256(repr(block).encode()).hexdigest()[:24]}.npz"


def _read(folder: Path, block: object) -> Arrays | None:
    """A saved block, or None if it is absent or damaged."""
    path = _block_path(folder, block)
    if not path.exists():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
        with np.load(path) as stored:
            return tuple(stored[f"arr_{number}"] for number in range(stored["count"]))
    except zipfile.BadZipFile, OSError, ValueError, EOFError, KeyError, RuntimeError:
        warn(f"The checkpoint block {folder.name}/{path.name} is damaged, and is computed again.")
        return None
