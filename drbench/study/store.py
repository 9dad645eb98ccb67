"""A results folder: a manifest and Parquet files, safe to interrupt at any point."""

import json
import time
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout

from drbench.core.saving import write_whole
from drbench.study import tables
from drbench.study.manifest import MANIFEST, read_manifest, updated_manifest, with_environment

if TYPE_CHECKING:
    from drbench.study.design import Study

_SAVE_EVERY_SECONDS = 1.0


def load_results(folder: str | PathLike[str]) -> pd.DataFrame:
    """All results in a folder, one row for each condition, replicate and method."""
    folder = Path(folder).expanduser()
    study = read_manifest(folder)["study"]
    parts, damaged = _read_parts(folder)
    if damaged:
        raise ValueError(
            f"Damaged: {', '.join(map(str, damaged))}. Run the study again on this folder, "
            "which recomputes what was lost."
        )
    table = tables.arranged(list(parts.values()), study)
    if len(table) < (expected := tables.expected_rows(study)):
        warnings.warn(
            f"{folder} is incomplete: it holds {len(table):,} of the {expected:,} rows of its "
            "grid. Run the study again to finish it.",
            stacklevel=2,
        )
    return tables.to_frame(table)


def _read_parts(folder: Path) -> tuple[dict[Path, pa.Table], list[Path]]:
    paths = sorted(folder.glob(tables.PART_PATTERN))
    try:
        parts = {path: tables.read_part(path) for path in paths}
    except FileNotFoundError:
        if paths == sorted(folder.glob(tables.PART_PATTERN)):
            raise
        return _read_parts(folder)  # a finishing run has just merged them
    sound = {path: table for path, table in parts.items() if table is not None}
    return sound, [path for path in parts if path not in sound]


class Store:
    """Collects a run's rows, and saves them in `folder` if there is one."""

    def __init__(self, study: "Study", folder: str | PathLike[str] | None) -> None:
        self._study = study.definition()
        self._folder = None if folder is None else Path(folder).expanduser()
        self._tables: list[pa.Table] = []
        self._paths: list[Path] = []
        self._unsaved: list[tuple[Any, ...]] = []
        self._saved_at = -_SAVE_EVERY_SECONDS
        self._lock: Any = None

    def __enter__(self) -> Self:
        if self._folder is not None:
            if self._folder.is_file():
                raise ValueError(f"out must be a folder, but {self._folder} is a file.")
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self._folder / ".lock")
            try:
                self._lock.acquire(timeout=0)
                self._open(self._folder)
            except Timeout:
                raise OSError(
                    f"Another run is writing to {self._folder}. Wait, or choose another folder."
                ) from None
            except BaseException:
                self._lock.release()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._save()
        finally:
            if self._lock:
                self._lock.release()

    def _open(self, folder: Path) -> None:
        self._manifest = updated_manifest(folder, self._study)
        parts, damaged = _read_parts(folder)
        for path in damaged:
            kept = path.replace(path.with_suffix(".damaged"))
            warnings.warn(
                f"{path} is damaged. Its rows will be recomputed; the file is now {kept.name}.",
                stacklevel=4,
            )
        for leftover in folder.glob("part-*.partial"):
            leftover.unlink()
        self._paths, self._tables = list(parts), list(parts.values())
        if len(tables.arranged(self._tables, self._study)) < tables.expected_rows(self._study):
            text = json.dumps(with_environment(self._manifest), indent=1) + "\n"
            write_whole({folder / MANIFEST: text.encode()})

    def results(self) -> pd.DataFrame:
        """The rows of this study that are saved so far."""
        return tables.to_frame(tables.arranged(self._tables, self._study))

    def add(self, rows: list[tuple[Any, ...]]) -> None:
        self._unsaved += rows
        if time.monotonic() - self._saved_at >= _SAVE_EVERY_SECONDS:
            self._save()

    def _save(self) -> None:
        if rows := self._unsaved:
            self._unsaved = []
            self._tables.append(tables.from_rows(rows, self._study))
            if self._folder is not None:
                self._paths.append(tables.write_part(self._folder, self._tables[-1]))
            self._saved_at = time.monotonic()

    def finish(self) -> pd.DataFrame:
        """Merge the folder's files into one, and return this study's rows."""
        self._save()
        if self._folder is not None and len(self._paths) > 1:
            self._tables = [tables.arranged(self._tables, self._manifest["study"])]
            merged = tables.write_part(self._folder, self._tables[0])
            # A crash before these are gone leaves rows twice, which reading ignores.
            for path in set(self._paths) - {merged}:
                path.unlink()
        return self.results()
