"""Where a comparison's files may go without harming any others."""

import os
from collections.abc import Sequence
from pathlib import Path

FILES = ("report.html", "scores.csv", "embeddings.csv", "ledger.csv")
_SIGNATURE = b'<meta name="generator" content="drbench'


def check_folder(out: str | os.PathLike[str], inputs: Sequence[Path]) -> Path:
    """Refuse a folder in which the results would replace anything but earlier results."""
    folder = Path(out).expanduser()
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ValueError(f"{nearest} is not a folder that can be written to. Choose another --out.")
    present = [folder / name for name in FILES if (folder / name).exists()]
    for path in present:
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise ValueError(f"The results would overwrite the input {path}. Choose another --out.")
    report = folder / FILES[0]
    if present and not (report.is_file() and _SIGNATURE in report.read_bytes()[:500]):
        raise ValueError(
            f"{present[0]} exists, and is not beside a drbench report. Move it, or choose "
            "another --out."
        )
    return folder
