"""Find a table's orientation, IDs, labels, batches and groups, and then its features."""

import difflib
from typing import Any

import numpy as np
import pandas as pd

from drbench.comparison.ledger import Ledger, counted, listed
from drbench.comparison.reading.cells import BLANK, NUMBER, TEXT, Cells, as_text
from drbench.comparison.reading.columns import read_features
from drbench.comparison.reading.files import open_sheet
from drbench.comparison.reading.sheet import (
    FEATURE_NAME,
    ID_NAME,
    Sheet,
    as_cells,
    folded,
    has_header,
    names_an_id,
)
from drbench.comparison.reading.side_file import SideFile
from drbench.comparison.settings import FEWEST_ROWS, Settings
from drbench.comparison.table import ROLES, Table


def read_table(source: Any, settings: Settings, ledger: Ledger) -> Table:
    given = {role: getattr(settings, role) for role in (*ROLES, "id")}
    given = {role: value for role, value in given.items() if value is not None}
    wanted = [str(value) for value in given.values() if np.ndim(value) == 0]

    def header(grid: Cells) -> bool:
        if settings.header is not None:
            return settings.header
        if not (named := has_header(grid, wanted)):
            reason = "The first row was read as data. If it holds names, add --header."
            ledger.add("caution", "header", reason)
        return named

    sheet = open_sheet(source, settings, ledger, header)
    if len(sheet) == 0:
        raise ValueError("The table has no rows of data.")
    side = None
    if settings.labels_file is not None:
        side = SideFile(settings.labels_file, wanted, settings, ledger)
    if _features_in_rows(sheet, side, wanted, settings, ledger):
        ledger.add("read", "the table", "features in rows, so it was transposed")
        sheet = sheet.transposed()
    if len(sheet) < FEWEST_ROWS:
        raise ValueError(f"The table has {counted(len(sheet), 'row')}; it needs {FEWEST_ROWS}.")

    taken: dict[int, str] = {}

    def values(role: str, other: Sheet | None = None) -> list[str]:
        if np.ndim(given[role]) > 0:
            if np.shape(given[role]) != (len(sheet),):
                raise ValueError(f"{role} must name a column, or hold {len(sheet)} values.")
            if _in_another_order(given[role], source):
                raise ValueError(
                    f"{role} has the table's index in another order. Pass {role}.loc[table.index] "
                    f"to match by index, or {role}.to_numpy() to match by position."
                )
            return as_text(as_cells(pd.Series(given[role])))
        if other is not None and other.find(given[role]):
            # A column of the same name in the table would bring the role in among the features.
            if not str(given[role]).isdigit():
                taken.update(dict.fromkeys(sheet.find(given[role]), role))
            return as_text(other.columns[_position(other, role, given[role])])
        at = _position(sheet, role, given[role], other.names if other else [])
        taken[at] = role
        return as_text(sheet.columns[at])

    ids: list[str] | None
    if "id" not in given and (found := _id_column(sheet, wanted)) is not None:
        taken[found], ids = "id", as_text(sheet.columns[found])
    else:
        ids = values("id") if "id" in given else None
    joined = side.joined(ids, len(sheet)) if side else None
    if joined and "label" not in given and not any(map(joined.find, wanted)):
        if len(joined.names) != 1:
            raise ValueError(f"Say which of {listed(joined.names)} holds the label, with --label.")
        given["label"] = joined.names[0]

    numbers = np.arange(1, len(sheet) + 1)
    rows = pd.DataFrame({"row": numbers, "id": ids or numbers.astype(str)})
    for role in ROLES:
        if role in given:
            texts = values(role, joined)
            rows[role] = [None if text.lower() in BLANK else text for text in texts]
    return read_features(sheet, taken, rows, settings, ledger)


def _in_another_order(values: Any, table: Any) -> bool:
    if not (isinstance(values, pd.Series) and isinstance(table, pd.DataFrame)):
        return False
    return not values.index.equals(table.index) and set(values.index) == set(table.index)


def _features_in_rows(
    sheet: Sheet, side: SideFile | None, wanted: list[str], settings: Settings, ledger: Ledger
) -> bool:
    if settings.features_in_rows is not None:
        return settings.features_in_rows
    if side and side.matches(sheet.names) > max(side.matches(as_text(sheet.columns[0])), 2):
        return True
    absent = [name for name in wanted if not sheet.find(name) and not NUMBER.fullmatch(name)]
    if absent and not side:
        first = [folded(cell) for cell in as_text(sheet.columns[0])]
        if all(first.count(folded(name)) == 1 for name in absent):
            return True
    if FEATURE_NAME.fullmatch(sheet.names[0]):
        ledger.add(
            "caution",
            sheet.names[0],
            f"The first column is named {sheet.names[0]!r}, yet each row was mapped as a case. "
            "If the rows are features, add --features-in-rows.",
        )
    return False


def _position(sheet: Sheet, role: str, name: Any, elsewhere: list[str] | None = None) -> int:
    found = sheet.find(name)
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are named {name!r}. Rename all but the {role}.")
    if not found:
        names = [*(elsewhere or []), *filter(None, sheet.names)]
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(
            f"There is no column {name!r} for the {role}.{hint} "
            f"The columns are {listed((repr(each[:40]) for each in names), 6)}."
        )
    return found[0]


def _id_column(sheet: Sheet, wanted: list[str]) -> int | None:
    """Of the columns that could be IDs, one named as such, and then the most varied."""
    roles = {at for name in wanted for at in sheet.find(name)}
    merits = {}
    for at, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        named = bool(ID_NAME.fullmatch(name)) or at == 0 < sheet.annotations
        if at in roles or not (named or at == 0):
            continue
        texts = as_text(cells)
        numbers = [text for text in texts if NUMBER.fullmatch(text)]
        fractions = 2 * sum(not text.isdigit() for text in numbers) > len(texts)
        measured = fractions and not names_an_id(name, whole=False)
        variety = len(set(texts)) / len(texts)
        if not measured and (named or (cells.dtype == TEXT and not numbers and variety > 0.5)):
            counter = len(numbers) == len(texts) and name.lower().startswith(("unnamed", "index"))
            merits[at] = (not counter and bool(name or not numbers), named, variety)
    return max(merits, key=merits.__getitem__, default=None)
