"""Decide which columns are features, and read their numbers."""

import re
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from drbench.comparison.ledger import Ledger, counted
from drbench.comparison.reading.cells import (
    MISSING,
    NEARLY_A_NUMBER,
    Cells,
    as_numbers,
    decimal_mark,
)
from drbench.comparison.reading.sheet import Sheet, names_an_id
from drbench.comparison.settings import Settings
from drbench.comparison.table import ROLES, Table, row_name
from drbench.core.checks import Floats, Integers
from drbench.core.text import as_number

_METADATA = re.compile(r"(?i)(^|[\W_])(diagnostics|general_info)_")
_ROLE_NAME = re.compile(r"(?i)label|target|class|outcome|diagnosis|batch|group")
# With fewer rows than this, a real feature can run in order by chance.
_ROWS_TO_TELL = 12


def read_features(
    sheet: Sheet, taken: dict[int, str], rows: pd.DataFrame, settings: Settings, ledger: Ledger
) -> Table:
    """`taken` gives the role of each column that has one."""
    candidates = _candidates(sheet, taken, rows, settings, ledger)
    columns = [sheet.columns[at] for at in candidates]
    decimal = settings.decimal or decimal_mark(columns, sheet.usual_decimal)
    if decimal == ",":
        ledger.add("read", "the numbers", "decimal commas")
    missing = MISSING | {text.lower() for text in settings.missing}
    codes = [code for code in map(as_number, settings.missing) if not isinstance(code, str)]
    roles = {role: pd.factorize(rows[role])[0] for role in ROLES if role in rows}

    X, unread = np.empty((len(columns), len(rows))), np.empty((len(columns), len(rows)), bool)
    kept: list[int] = []
    for at, cells in zip(candidates, columns, strict=True):
        values, texts = as_numbers(cells, decimal, missing)
        for code in codes:
            values[values == code] = np.nan
        if texts.any() and _holds_words(cells[texts], int(np.isfinite(values).sum())):
            reason = f"text, such as {str(cells[texts.argmax()])[:40]!r}"
        else:
            reason = _not_a_measurement(sheet.names[at], values, roles)
        if reason:
            ledger.add("column dropped", _column_name(sheet, at), reason)
        else:
            X[len(kept)], unread[len(kept)] = values, texts
            kept.append(at)
    table = Table(X[: len(kept)].T, [_column_name(sheet, at) for at in kept], rows)
    unread = unread[: len(kept)].T

    # Units, a repeated header or a gene's description fill a whole row with text.
    unwanted = {
        row: "text where the other rows hold numbers"
        for row in np.flatnonzero(unread.any(axis=1)).tolist()
        if np.isnan(table.X[row]).all()
    }
    for pattern in settings.drop:
        unwanted |= dict.fromkeys(_matching(rows["id"].tolist(), pattern, sheet), "named in --drop")
    unread[list(unwanted)] = False
    if unread.any():
        row, column = np.argwhere(unread)[0]
        text = str(sheet.columns[kept[column]][row])
        raise ValueError(
            f"Column {table.features[column]!r} holds numbers, but {row_name(rows, row)} has "
            f"{text[:40]!r} ({counted(unread.sum(), 'such cell')} in all; the decimal mark is "
            f"{decimal!r}). Correct it, read it as missing with --missing, or --drop the column."
        )
    for row, reason in unwanted.items():
        ledger.add("row dropped", row_name(rows, row), reason)
    return table.take(~rows.index.isin(list(unwanted))) if unwanted else table


def _candidates(
    sheet: Sheet, taken: dict[int, str], rows: pd.DataFrame, settings: Settings, ledger: Ledger
) -> list[int]:
    dropped = set()
    for pattern in settings.drop:
        found = _matching(sheet.names, pattern)
        if not found and not _matching(rows["id"].tolist(), pattern, sheet):
            raise ValueError(f"No column matches {pattern!r}, which --drop names.")
        dropped.update(found)
    candidates = []
    for at, name in enumerate(sheet.names):
        subject = _column_name(sheet, at)
        if at in taken:
            ledger.add("set aside", subject, "the " + taken[at].replace("id", "row ID"))
        elif at in dropped:
            ledger.add("column dropped", subject, "named in --drop")
        elif at < sheet.annotations:
            ledger.add("column dropped", subject, "an index or annotation")
        elif _METADATA.search(name):
            ledger.add("column dropped", subject, "PyRadiomics metadata")
        else:
            candidates.append(at)
    return candidates


def _matching(names: list[str], pattern: str, sheet: Sheet | None = None) -> list[int]:
    """With `sheet`, the names are of its rows, which count only if they were the file's columns."""
    if sheet is not None and not sheet.was_transposed:
        return []
    pattern = pattern.casefold()
    folded = (name.casefold() for name in names)
    return [at for at, name in enumerate(folded) if name == pattern or fnmatchcase(name, pattern)]


def _holds_words(unread: Cells, numbers: int) -> bool:
    """Cells such as <5 or 12% make a column of numbers with a fault, not a column of text."""
    nearly = sum(bool(NEARLY_A_NUMBER.fullmatch(text)) for text in unread.tolist())
    return len(unread) - nearly > numbers + nearly


def _not_a_measurement(name: str, values: Floats, roles: dict[str, Integers]) -> str:
    known = np.isfinite(values)
    present = values[known]
    if len(present) == 0:
        return ""
    whole = bool((present == np.rint(present)).all())
    if names_an_id(name, whole):
        return "numbers under the name of an ID"
    if whole:
        if _ROLE_NAME.fullmatch(name):
            return "whole numbers under the name of a label, batch or group"
        if len(present) >= _ROWS_TO_TELL and (
            (np.diff(present) > 0).all() or (np.diff(np.sort(present)) == 1).all()
        ):
            return "whole numbers that count up, like an ID"
    for role, codes in roles.items():
        if _same_partition(present, codes[known]):
            return f"the {role} under other names"
    return ""


def _same_partition(values: Floats, codes: Integers) -> bool:
    values, codes = values[codes >= 0], codes[codes >= 0]
    if len(values) < _ROWS_TO_TELL:
        return False
    of_class = np.full(codes.max() + 1, np.nan)
    of_class[codes] = values
    if (of_class[codes] != values).any():
        return False
    levels = of_class[np.isfinite(of_class)]
    # A measurement taken once for each patient also follows the groups, but is seldom whole.
    coded = (levels == np.rint(levels)).all() or len(levels) <= 3
    return bool(coded and 1 < len(set(levels)) == len(levels) <= len(values) / 2)


def _column_name(sheet: Sheet, at: int) -> str:
    return sheet.names[at] or f"(unnamed column {at + 1})"
