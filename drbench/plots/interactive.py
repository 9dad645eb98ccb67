"""A searchable table and an explorer, as HTML that needs no kernel and no network."""

import base64
import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from drbench.core.checks import whole
from drbench.core.saving import safe_csv
from drbench.palette import CLASS_COLORS, framed
from drbench.plots.style import factor_name, level_name, method_colors
from drbench.study.columns import CELL, CONDITION
from drbench.study.summary import summarize

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("drbench.plots"), autoescape=True)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
_ROWS_ON_A_PAGE = 12


@dataclass(frozen=True)
class Widget:
    """Shows itself in a notebook or a book, and can be saved as a page of its own."""

    title: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html

    def save(self, path: str | PathLike[str]) -> None:
        page = _TEMPLATES.get_template("page.html").render(title=self.title, body=self.html)
        Path(path).write_text(page, encoding="utf-8")


def searchable_table(table: pd.DataFrame, filename: str = "table.csv", decimals: int = 4) -> Widget:
    """Any table, to search, sort and download. The download keeps every digit."""
    decimals = whole("decimals", decimals, 0, 15)
    table = table.rename(columns=str)
    # Levels such as 0.25 are shown as they are, and measurements to a fixed number of places.
    places = [
        decimals if column.dtype.kind == "f" and name not in CONDITION else None
        for name, column in table.items()
    ]
    html = _TEMPLATES.get_template("table.html").render(
        data={"columns": list(table), "places": places, "rows": _plain_rows(table)},
        filename=filename,
        page=_ROWS_ON_A_PAGE,
        csv=base64.b64encode(safe_csv(table).encode()).decode(),
    )
    return Widget(filename, html)


def explorer(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    printed: pd.DataFrame | None = None,
    maps: pd.DataFrame | None = None,
) -> Widget:
    """Choose a condition, and see each method's scores.

    `printed` holds published values to set beside them: a `mean` and an `sd` for each condition
    and method. `maps`, from `example_maps`, adds a picture of each method's map.
    """
    cells = summarize(results, metric)
    if cells.empty:
        raise ValueError("results has no rows to explore. Check the filter that selected them.")
    levels = {name: list(cells[name].unique()) for name in CELL}
    levels |= {name: sorted(levels[name]) for name in ("n", "noise_var", "p")}
    shown = ["mean", "sd", "se", "replicates", "failures"]
    if printed is not None:
        cells = _joined(cells, printed, "printed", ["mean", "sd"])
        shown += ["printed_mean", "printed_sd"]
    rows = [dict(zip(shown, row, strict=True)) for row in _plain_rows(cells[shown], 6)]
    if maps is not None:
        examples = _joined(cells, maps, "maps", ["Z", "labels"])
        for row, Z, labels in zip(rows, examples["maps_Z"], examples["maps_labels"], strict=True):
            row |= _quantized(Z, labels) if isinstance(Z, np.ndarray) else {}
    places = np.transpose([pd.Index(levels[name]).get_indexer(cells[name]) for name in CELL])
    names = {name: [level_name(name, level) for level in levels[name]] for name in CELL}
    html = _TEMPLATES.get_template("explorer.html").render(
        selects=[
            (name, factor_name(name), zip(levels[name], names[name], strict=True))
            for name in CONDITION
        ],
        metric=metric,
        printed=printed is not None,
        data={
            "methods": names["method"],
            "colors": list(method_colors(levels["method"]).values()),
            "classColors": CLASS_COLORS,
            "cells": {",".join(map(str, at)): row for at, row in zip(places, rows, strict=True)},
        },
    )
    return Widget(f"Explore {metric}", html)


def _joined(
    cells: pd.DataFrame, other: pd.DataFrame, name: str, columns: list[str]
) -> pd.DataFrame:
    if not {*CELL, *columns} <= set(other) or other.duplicated(CELL).any():
        raise ValueError(
            f"{name} needs the columns {', '.join(CELL + columns)}, "
            "and at most one row for each condition and method."
        )
    renamed = other[CELL + columns].rename(columns={each: f"{name}_{each}" for each in columns})
    return cells.merge(renamed, on=CELL, how="left")


def _quantized(Z: np.ndarray, labels: Any) -> dict[str, Any]:
    """A byte for each coordinate, at equal aspect. Rows go class by class, so sizes tell labels."""
    plane = np.pad(Z[:, :2], [(0, 0), (0, max(0, 2 - Z.shape[1]))])
    pixels = np.rint(127.5 * (1 + framed(plane))).astype(np.uint8)
    classes = pd.factorize(np.broadcast_to(labels, len(Z)), sort=True, use_na_sentinel=False)[0]
    points = pixels[classes.argsort(kind="stable")].tobytes()
    return {"points": base64.b64encode(points).decode(), "sizes": np.bincount(classes).tolist()}


def _plain_rows(table: pd.DataFrame, digits: int = 10) -> list[list[Any]]:
    """Rows of JSON values, in which a missing or infinite number is null."""
    rows = json.loads(table.to_json(orient="values", double_precision=15, default_handler=str))
    return [[float(f"{v:.{digits}g}") if isinstance(v, float) else v for v in row] for row in rows]
