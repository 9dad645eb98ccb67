"""Named columns, whatever file they came from."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from drbench.comparison.ledger import Ledger
from drbench.comparison.reading.cells import MISSING, NUMBER, TEXT, Cells, as_text, require_room

_UNIT = "(patient|subject|sample|case|record|row|lesion|scan|image|study|participant|cell)"
ID_NAME = re.compile(
    rf"(?i:|unnamed: \d+(\.\d+)?|index|level_0|#|no\.?|name|mrn|barcode|accession|pid|(.*[\W_])?id"
    rf"|id[\W_].*|{_UNIT}[\W_]*(id|no\.?|nr|num|number|name|code)?)|.*[a-z]I[Dd]"
)
FEATURE_NAME = re.compile(r"(?i)(gene|probe|feature)s?([\W_]*(id|name|symbol))?|id_ref")
_PROBED = 100
_TOTAL = re.compile(r"(?i)((grand|sub) ?)?(totals?|sum|mean|average):?")


@dataclass
class Sheet:
    """Each column holds numbers or text. The first `annotations` are never features."""

    names: list[str]
    columns: list[Cells]
    annotations: int = 0
    usual_decimal: str = "."
    was_transposed: bool = False

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def find(self, name: object) -> list[int]:
        """The columns with this name, or failing that with this name in any letter case."""
        wanted = str(name).strip()
        return [at for at, own in enumerate(self.names) if own == wanted] or [
            at for at, own in enumerate(self.names) if folded(own) == folded(wanted)
        ]

    def transposed(self) -> "Sheet":
        """With the first column, if it holds names, as the header."""
        first = as_text(self.columns[0])
        named = bool(
            self.annotations
            or ID_NAME.fullmatch(self.names[0])
            or FEATURE_NAME.fullmatch(self.names[0])
            or not all(NUMBER.fullmatch(cell) or cell.lower() in MISSING for cell in first)
        )
        skipped = max(self.annotations, named)
        body = self.columns[skipped:]
        as_cells = any(cells.dtype == TEXT for cells in body)
        grid = np.empty((len(body), len(self)), TEXT if as_cells else float)
        for at, cells in enumerate(body):
            grid[at] = cells
        ids = np.array(self.names[skipped:], TEXT)
        names = first if named else _numbered(len(self))
        return Sheet(["", *names], [ids, *grid.T], 1, self.usual_decimal, was_transposed=True)


def names_an_id(name: str, whole: bool) -> bool:
    """Whether a column of numbers, `whole` or not, is an ID. PyRadiomics' glcm_Id is not."""
    plain = name.lower()
    return bool(ID_NAME.fullmatch(name)) and (
        whole or (plain.endswith("id") and "glcm" not in plain)
    )


def folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).casefold()


def from_frame(frame: pd.DataFrame) -> Sheet:
    require_room(*frame.shape)
    index = frame.index
    levels = [] if index.name is None and index.equals(pd.RangeIndex(len(index))) else index.names
    parts = [(name or "", index.get_level_values(at).to_series()) for at, name in enumerate(levels)]
    parts += list(frame.items())
    names = [str(name).strip() for name, _ in parts]
    return Sheet(names, [as_cells(values) for _, values in parts], len(levels))


def as_cells(values: pd.Series) -> Cells:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return values.to_numpy()
    if values.dtype.kind == "f":
        return values.to_numpy(float, na_value=np.nan)
    return np.array(values.astype(object).where(values.notna(), "").map(str).tolist(), TEXT)


def table_rows(grid: Cells, source: str, ledger: Ledger) -> Cells:
    """The grid without the titles above its table, or the notes and totals below."""
    filled = np.array([np.count_nonzero(row != "") for row in grid])
    if not filled.any():
        raise ValueError(f"{source} is empty.")
    first, last = 0, len(grid)
    while _is_title(grid[first], filled.max()):
        first += 1
    while last > first + 1 and _is_footer(grid[:last], filled.max()):
        last -= 1
    for row in [*range(first), *range(last, len(grid))]:
        if text := " ".join(grid[row].tolist()).strip():
            ledger.add("skipped", f"a line of {source}", f"a title, note or total: {text[:80]}")
    kept = filled[first:last] > 0
    return grid[first:last] if kept.all() else grid[first:last][kept]


def from_grid(grid: Cells, header: bool) -> Sheet:
    top = [" ".join(name.split()) for name in grid[0].tolist()]
    names = top if header else _numbered(len(top))
    columns = list(grid[header:].T)
    used = [at for at, name in enumerate(names) if name or (columns[at] != "").any()]
    return Sheet([names[at] for at in used], [columns[at] for at in used])


def has_header(grid: Cells, wanted: Collection[str]) -> bool:
    """Whether the first row holds names. `wanted` are names that the user asked for."""
    top = [cell.strip() for cell in grid[0].tolist()]
    words = {folded(cell) for cell in top if not NUMBER.fullmatch(cell)}
    numeric = [at for at in range(len(top))[:_PROBED] if _mostly_numbers(grid[1:12, at])]
    if not numeric or words & set(map(folded, wanted)):
        return True
    if any(not NUMBER.fullmatch(top[at]) and top[at].lower() not in MISSING for at in numeric):
        return True
    if any(word and (ID_NAME.fullmatch(word) or FEATURE_NAME.fullmatch(word)) for word in words):
        return True
    if not top[0] and (grid[1:, 0] != "").all() and len(set(grid[:, 0].tolist())) == len(grid):
        return 0 not in numeric or all(cell.isdigit() for cell in grid[1:, 0].tolist())
    # Numbers can be names too: whole ones over fractions, 0, 1, 2, or wavelengths.
    named = [at for at in numeric if top[at]]
    if len(named) >= 5 and len({top[at] for at in named if top[at].isdigit()}) == len(named):
        below = [cell.strip().isdigit() for cell in grid[1:12, named].ravel().tolist()]
        if np.mean(below) < 0.2:
            return True
    if [top[at] for at in named[:3]] == ["0", "1", "2"] or len(named) >= 8:
        return _in_order(grid[0, named]) and not _in_order(grid[1, named])
    return False


def _in_order(cells: Cells) -> bool:
    values = pd.to_numeric(np.strings.replace(cells, ",", ".").tolist(), errors="coerce")
    return {np.sign(b - a) for a, b in pairwise(values)} in ({1}, {-1})


def _mostly_numbers(cells: Cells) -> bool:
    texts = [cell for cell in cells.tolist() if cell.strip().lower() not in MISSING]
    return 2 * sum(bool(NUMBER.fullmatch(text)) for text in texts) > len(texts)


def _is_title(row: Cells, width: int) -> bool:
    filled = row != ""
    blank_corner = len(row) == width == 2 and filled[1]
    return filled.sum() <= width / 2 and not blank_corner and not _mostly_numbers(row)


def _is_footer(grid: Cells, width: int) -> bool:
    """Whether the last row is blank, a note or a total."""
    texts = [cell.strip() for cell in grid[-1].tolist() if cell.strip()]
    if not texts or (len(texts) == 1 and width > 2 and " " in texts[0]):
        return True
    words = [text for text in texts if not NUMBER.fullmatch(text)]
    if len(words) != 1 or len(texts) == 1 or not _TOTAL.fullmatch(words[0]):
        return False
    return not (grid[:-1, grid[-1] == words[0]] == words[0]).any()  # a class can be "average"


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
