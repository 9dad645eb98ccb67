"""Check that labels, batches and groups can be used as such."""

import pandas as pd

from drbench.comparison.ledger import Ledger, counted, listed
from drbench.comparison.reading.cells import NUMBER
from drbench.comparison.table import row_name

MOST_CLASSES = 100
MOST_NUMERIC_CLASSES = 20
_FEW_UNITS = 20


def check_classes(rows: pd.DataFrame, ledger: Ledger) -> None:
    for role in ("label", "batch"):
        if role in rows:
            _check_levels(rows, role, ledger)
    ids = rows["id"]
    if blank := int((ids == "").sum()):
        ledger.add("duplicate kept", "blank IDs", f"{counted(blank, 'row')}; see the column row")
    repeated = ids[ids.duplicated() & (ids != "")].unique()
    if len(repeated):
        ledger.add("duplicate kept", "repeated IDs", listed(repeated, len(repeated)))
    if "group" in rows:
        _check_groups(rows, ledger)
    elif len(repeated):
        ledger.add(
            "caution",
            "IDs",
            f"Some rows share an ID ({listed(repeated, 3)}). If they come from one patient, "
            "name that column with --group, or p-values and intervals will be too small.",
        )


def _check_levels(rows: pd.DataFrame, role: str, ledger: Ledger) -> None:
    sizes = rows[role].value_counts().sort_index()
    count, known = len(sizes), int(sizes.sum())
    mostly_single = count > max(known / 2, 4)
    numeric = all(NUMBER.fullmatch(name) for name in sizes.index)
    if role == "label" and numeric and (count > MOST_NUMERIC_CLASSES or mostly_single):
        raise ValueError(
            f"The label looks continuous: it has {count} different numbers in {known} rows. The "
            "silhouette needs classes. Cut it into a few, or if they are classes, give them names."
        )
    if count > MOST_CLASSES or mostly_single:
        raise ValueError(
            f"The {role} has {count} different values in {known} rows, like an ID. Choose a "
            f"column with at most {MOST_CLASSES} values, each shared by several rows."
        )
    if count < 2:
        found = f"only the value {sizes.index[0]!r}" if count else "no values"
        ledger.add("caution", role, f"The {role} has {found}, so it was not scored.")
        return
    if known < len(rows):
        reason = f"The {role} is missing in {counted(len(rows) - known, 'row')}"
        ledger.add("caution", role, f"{reason}: mapped, but left out of the {role}'s scores.")
        for position in rows.index[rows[role].isna()]:
            ledger.add(f"no {role}", row_name(rows, position), "kept in the maps")
    if len(alone := sizes.index[sizes == 1]):
        reason = f"A {role} with one row has silhouette 0: {listed(map(repr, alone))}."
        ledger.add("caution", role, reason)
    if len(alike := sizes.index[sizes.index.str.casefold().duplicated(keep=False)]):
        reason = f"{listed(map(repr, alike))} differ only in letter case, and were kept apart."
        ledger.add("caution", role, reason)


def _check_groups(rows: pd.DataFrame, ledger: Ledger) -> None:
    if (blank := rows["group"].isna()).any():
        raise ValueError(
            f"The group is missing in {counted(blank.sum(), 'row')}, first in "
            f"{row_name(rows, blank.argmax())}. Give every row its group."
        )
    count = rows["group"].nunique()
    if count < 2:
        raise ValueError("Every row is in one group. The group names each row's patient or unit.")
    if count < _FEW_UNITS:
        ledger.add("caution", "group", f"With only {count} groups, the intervals are rough.")
    if "label" in rows:
        mixed = int((rows.groupby("group")["label"].nunique() > 1).sum())
        reason = f"labels were shuffled inside {mixed} groups that hold several classes"
        ledger.add(
            "shuffled", "group", f"{reason}, and between the other {count - mixed} as wholes"
        )
