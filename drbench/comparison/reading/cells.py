"""Cells as text and as numbers."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from drbench.core.checks import Floats, require_memory

Cells = NDArray[Any]
TEXT = np.dtypes.StringDType()

# A class may be called "none" or "-", so only BLANK marks a missing label.
BLANK = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>"})
MISSING = BLANK | {"none", ".", "-", "\N{EN DASH}", "\N{EM DASH}", "?"}
MISSING |= {"#div/0!", "#value!", "#num!", "#null!", "#ref!", "#name?"}
NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
NEARLY_A_NUMBER = re.compile(r"[(<>=$€£\s]*[-+]?\d+([.,]\d+)?[)%$€£\s-]*")

_BYTES_IN_A_CELL = 72
_CELLS_SAMPLED = 100_000
_SWAP_MARKS = str.maketrans(",.", ".,")
_WORDS = {"true": 1.0, "false": 0.0}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}'\u2019\s]\d{{3}})+([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
# A mark is surely decimal unless exactly three digits follow it and one to three lead it.
_SURELY_DECIMAL = {
    mark: re.compile(
        rf"^(?![-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$)[-+]?[\d{other}]*[{mark}]\d+([eE][-+]?\d+)?$",
        re.MULTILINE,
    )
    for mark, other in (".,", ",.")
}
_UNSURE = {mark: re.compile(rf"^[-+]?\d+[{mark}]\d{{3}}$", re.MULTILINE) for mark in ".,"}


def require_room(rows: int, columns: int) -> None:
    require_memory(f"A table of {rows:,} by {columns:,}", _BYTES_IN_A_CELL * rows * columns)


def as_text(cells: Cells) -> list[str]:
    """Each cell as a person would write it, so that 1.0 and 1 are the same class or ID."""
    texts = ("" if cell != cell else " ".join(str(cell).split()) for cell in cells.tolist())
    return [re.sub(r"^(-?\d+)[.,]0+$", r"\1", text) for text in texts]


def decimal_mark(columns: Sequence[Cells], usual: str) -> str:
    """The mark that the cells show to be decimal. `usual` is the one that needs no proof."""
    columns = [cells for cells in columns if cells.dtype == TEXT]
    for most in (_CELLS_SAMPLED // 20, _CELLS_SAMPLED):
        rows = max(most // max(len(columns), 1), 3)
        sample = "\n".join(cell.strip() for cells in columns for cell in cells[:rows].tolist())
        votes = {mark: len(pattern.findall(sample)) for mark, pattern in _SURELY_DECIMAL.items()}
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
    for mark, pattern in _UNSURE.items():
        if mark != usual and (found := pattern.search(sample)):
            raise ValueError(
                f"In {found[0]!r}, the {mark!r} could mark decimals or thousands, and no other "
                "cell settles it. Give the decimal mark with --decimal ',' or --decimal '.'."
            )
    return "."


def as_numbers(
    cells: Cells, decimal: str, missing: Collection[str]
) -> tuple[Floats, NDArray[np.bool_]]:
    """The values, NaN where there is none, and which cells hold text that is not a number."""
    unread = np.zeros(len(cells), bool)
    if cells.dtype != TEXT:
        return cells.astype(float), unread
    texts = cells.tolist()
    with suppress(ValueError):  # Arrow is several times faster, where every cell is plain
        plain = texts if decimal == "." else [text.translate(_SWAP_MARKS) for text in texts]
        strings = pa.array([text or None for text in plain], pa.string())
        return strings.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True), unread
    values = np.full(len(cells), np.nan)
    for row, text in enumerate(texts):
        if (text := text.strip().lower()) not in missing:
            try:
                values[row] = _number(text, decimal)
            except ValueError:
                unread[row] = True
    return values, unread


def _number(text: str, decimal: str) -> float:
    if text in _WORDS:
        return _WORDS[text]
    text = text.replace("\N{MINUS SIGN}", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    # Python would read 1_000 as a number.
    if "_" in text or (decimal == "," and "." in text):
        raise ValueError(text)
    return float(text.replace(decimal, "."))
