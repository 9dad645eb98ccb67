"""Write files that are never half written, and in which users' text stays text."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]?\d+(?:\.\d+)?$)(\s*[=+\-@]|[\t\r])")


def write_whole(files: Mapping[Path, bytes]) -> None:
    """Write every file in full under another name, before any takes the place of an earlier one."""
    temporary = {path: path.with_name(f"{path.name}.partial") for path in files}
    try:
        for path, content in files.items():
            with temporary[path].open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path in files:
            temporary[path].replace(path)
    except OSError as error:
        raise OSError(
            f"Could not write {path}: {error}. What was saved before is safe: make room or fix "
            "the permissions, and run again."
        ) from error
    finally:
        for each in temporary.values():
            each.unlink(missing_ok=True)


def safe_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that looks like a formula has an apostrophe before it."""
    frame = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_inert)
    return frame.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
