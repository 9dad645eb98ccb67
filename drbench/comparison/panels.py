"""Where each point of a map goes in the report, and how it looks."""

import html
import random
from typing import NamedTuple

import numpy as np
import pandas as pd

from drbench.core.checks import Floats
from drbench.palette import CLASS_COLORS, framed

SIDE = 1000
_MARGIN = 25
_SHAPES = 7
# From few neighbours kept to many. Lightness carries the order, and the faults stand out.
_RECALL_COLORS = ("#7f0000", "#d7301f", "#fc8d59", "#9ecae1", "#d0d9e0")


class Mark(NamedTuple):
    """One legend entry, and the rows that it covers."""

    name: str
    color: str
    shape: int
    rows: list[int]


def positions(Z: Floats) -> list[list[int]]:
    """Coordinates in a square of side `SIDE`, with y upwards."""
    return np.rint(SIDE / 2 + framed(Z) * [1, -1] * (SIDE / 2 - _MARGIN)).astype(int).tolist()


def class_marks(values: pd.Series) -> list[Mark]:
    codes, names = pd.factorize(values, sort=True)
    marks = [
        Mark(name, CLASS_COLORS[code % len(CLASS_COLORS)], code % _SHAPES, _where(codes == code))
        for code, name in enumerate(names)
    ]
    return marks + ([Mark("(missing)", "#bbbbbb", 0, _where(codes < 0))] if -1 in codes else [])


def recall_marks(recall: pd.Series) -> list[Mark]:
    count = len(_RECALL_COLORS)
    bands = np.minimum((recall.to_numpy() * count + 1e-9).astype(int), count - 1)
    return [
        Mark(f"{band / count:.0%} to {(band + 1) / count:.0%}", color, 0, _where(bands == band))
        for band, color in enumerate(_RECALL_COLORS)
    ]


def points(places: list[list[int]], marks: list[Mark], ids: list[str] | None) -> str:
    """An SVG element for each row, shuffled so that no class lies on top of another."""
    elements = [
        f'<use href="#s{mark.shape}" x="{places[row][0]}" y="{places[row][1]}" fill="{mark.color}"'
        + (f"><title>{html.escape(ids[row])}</title></use>" if ids else "/>")
        for mark in marks
        for row in mark.rows
    ]
    random.Random(0).shuffle(elements)
    return "".join(elements)


def _where(chosen: np.ndarray) -> list[int]:
    return np.flatnonzero(chosen).tolist()
