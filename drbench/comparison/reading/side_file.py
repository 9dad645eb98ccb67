"""Labels, batches and groups from a second file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from drbench.comparison.ledger import Ledger, counted, listed
from drbench.comparison.reading.cells import NUMBER, TEXT, Cells, as_text
from drbench.comparison.reading.files import open_sheet
from drbench.comparison.reading.sheet import ID_NAME, Sheet, folded
from drbench.comparison.settings import Settings


class SideFile:
    def __init__(self, source: Any, wanted: list[str], settings: Settings, ledger: Ledger) -> None:
        def header(grid: Cells) -> bool:
            names = {
                folded(cell.strip()) for cell in grid[0].tolist() if not NUMBER.fullmatch(cell)
            }
            if names.intersection(map(folded, wanted)):
                return True
            # A class comes again further down its column, and a name does not.
            return not any(cells[0] != "" and cells[0] in cells[1:].tolist() for cells in grid.T)

        own = Settings(encoding=settings.encoding)
        self._sheet = open_sheet(source, own, ledger, header)
        self._texts = [as_text(cells) for cells in self._sheet.columns]
        self._ledger = ledger

    def matches(self, ids: Iterable[str]) -> int:
        """The most of these IDs that any one column holds."""
        return max(self._overlaps(ids))

    def _overlaps(self, ids: Iterable[str]) -> list[int]:
        known = set(ids) - {""}
        return [len(known.intersection(texts)) for texts in self._texts]

    def joined(self, ids: list[str] | None, count: int) -> Sheet:
        """Its columns in the order of the table's rows: by ID if both have IDs, else in order."""
        names = self._sheet.names
        if len(names) == 1 or (ids is None and not any(map(ID_NAME.fullmatch, names))):
            if len(self._sheet) != count:
                raise ValueError(
                    f"The labels file has {len(self._sheet)} rows and the table has {count}. "
                    "Give both an ID column, or the same rows in the same order."
                )
            self._ledger.add("read", "the labels file", "matched to the table by row order")
            return self._sheet
        if ids is None:
            raise ValueError("The labels file has IDs. Name the table's ID column with --id.")
        overlaps = self._overlaps(ids)
        key = int(np.argmax(overlaps))
        keys = self._texts[key]
        if 2 * overlaps[key] <= min(len(set(ids)), len(keys)):
            raise ValueError(
                f"No column of the labels file holds the table's IDs ({listed(ids, 3)}). Spell "
                "them alike in both, name the table's with --id, or add --features-in-rows."
            )
        records: dict[str, tuple[str, ...]] = {}
        for record in zip(*self._texts, strict=True):
            if record[key] and records.setdefault(record[key], record) != record:
                raise ValueError(
                    f"The labels file has rows that differ for the ID {record[key]!r}. Keep one."
                )
        self._ledger.add("read", "the labels file", f"matched by its column {names[key]!r}")
        if unused := sorted(records.keys() - set(ids)):
            reason = f"not in the table: {listed(unused, len(unused))}"
            self._ledger.add("skipped", f"{counted(len(unused), 'ID')} of the labels file", reason)
        grid = np.array([records.get(each, ("",) * len(names)) for each in ids], TEXT)
        others = [at for at in range(len(names)) if at != key]
        return Sheet([names[at] for at in others], [grid[:, at] for at in others])
