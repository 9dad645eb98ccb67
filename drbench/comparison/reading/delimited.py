"""Delimited text, plain or gzipped, as a grid of cells."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median_high
from typing import Any, TextIO

import numpy as np

from drbench.comparison.ledger import Ledger
from drbench.comparison.reading.cells import NUMBER, TEXT, Cells, require_room
from drbench.comparison.settings import Settings

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LINES_SAMPLED = 200


def read_delimited(path: Path, settings: Settings, ledger: Ledger) -> tuple[Cells, str]:
    """The cells, and what separates them."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = "utf-8-sig" if settings.encoding == "utf-8" else settings.encoding
    try:
        with opener(path, "rt", encoding=encoding) as file:
            return _read(file, path.name, settings.separator, ledger)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {settings.encoding} text. Save it as UTF-8 text, xlsx, Parquet or "
            "h5ad, or name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path.name} is not a whole gzip file: {error}.") from None


def _read(file: TextIO, name: str, separator: str | None, ledger: Ledger) -> tuple[Cells, str]:
    sample = list(islice((line for line in file if line.strip(' \t\n,;"')), _LINES_SAMPLED))
    if not sample:
        raise ValueError(f"{name} is empty.")
    if "\0" in sample[0]:
        raise ValueError(f"{name} holds zero bytes. If it is UTF-16, add --encoding utf-16.")
    separator = separator or _separator(sample)
    described = _SEPARATORS.get(separator, repr(separator))
    ledger.add("read", name, f"text separated by {described}")
    file.seek(0)
    lengths = Counter(len(row) for _, row in islice(_rows(file, separator, name), _LINES_SAMPLED))
    width = max(lengths, key=lambda length: (lengths[length], length))
    file.seek(0)
    lines = sum(1 for line in file if not line.isspace())
    require_room(lines, width)
    file.seek(0)

    grid, count = np.empty((lines, width), TEXT), 0
    above: list[tuple[int, list[str]]] = []
    for line, row in _rows(file, separator, name):
        if len(row) >= width and not "".join(row[width:]).strip():
            if count == 0 and above and _is_short_header(above[-1][1], row):
                # R writes no name over its row names; other programs end rows with a separator.
                names = above.pop()[1]
                grid[0], count = ["", *names] if row[-1].strip() else [*names, ""], 1
            grid[count] = row[:width]
            count += 1
        elif count == 0 or len(row) == 1 or row[0].startswith("#"):
            above.append((line, row))
        else:
            raise ValueError(_ragged(name, line, len(row), width, described))
    for line, row in above:
        if 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in row) > max(width, 2):
            raise ValueError(_ragged(name, line, len(row), width, described))
        ledger.add("skipped", f"line {line} of {name}", f"a title or note: {' '.join(row)[:80]}")
    return grid[:count], separator


def _ragged(name: str, line: int, length: int, width: int, described: str) -> str:
    return (
        f"Line {line} of {name} has {length} cells, where most lines have {width} separated by "
        f"{described}. Give each line the same number, and quote cells that hold the separator."
    )


def _rows(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its first line."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} of {name} cannot be read ({error}). Look for an unclosed quote."
        ) from None


def _separator(sample: list[str]) -> str:
    """The one that cuts a typical line into the most numbers, or else the first that cuts it."""
    spread = sample[len(sample) // 2 :: max(len(sample) // 10, 1)]
    lines = [re.sub('"[^"]*"', "0", line[:2000]) for line in spread]

    def merit(separator: str) -> tuple[bool, int]:
        rows = [line.split(None if separator == " " else separator) for line in lines]
        numbers = median_high(sum(bool(NUMBER.fullmatch(cell)) for cell in row) for row in rows)
        return median_high(map(len, rows)) > 1, numbers if numbers > 1 else 0

    best = max(_SEPARATORS, key=merit)
    # A space alone is more often part of one column's text, as in "Grade 2".
    return "," if best == " " and merit(best)[1] == 0 and len(sample[0].split()) == 1 else best


def _is_short_header(names: list[str], row: list[str]) -> bool:
    return len(names) == len(row) - 1 > 1 and any(map(NUMBER.fullmatch, row))
