"""Open a table in any of the supported forms."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drbench.comparison.ledger import Ledger, listed
from drbench.comparison.reading.cells import TEXT, Cells, require_room
from drbench.comparison.reading.delimited import read_delimited
from drbench.comparison.reading.sheet import Sheet, from_frame, from_grid, table_rows
from drbench.comparison.settings import Settings
from drbench.core.checks import MemoryLimitError, import_extra, one_of


def as_path(source: Any) -> Path | None:
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def open_sheet(
    source: Any, settings: Settings, ledger: Ledger, header: Callable[[Cells], bool]
) -> Sheet:
    """The columns of a file, DataFrame or array. `header` judges a grid's first row."""
    path = as_path(source)
    if path is None:
        return _from_object(source)
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    suffix, separator = path.suffix.lower(), ","
    if suffix in (".xls", ".ods", ".zip", ".rds", ".sav", ".dta"):
        raise ValueError(f"{suffix} files cannot be read. Save {path.name} as CSV or xlsx.")
    if reader := _BINARY.get(suffix):
        try:
            grid = reader(path, settings, ledger)
        except (ImportError, MemoryLimitError):
            raise
        except Exception as error:  # each library has its own errors for a damaged file
            raise ValueError(f"{path.name} cannot be read as {suffix[1:]}: {error}") from error
        if isinstance(grid, Sheet):
            return grid
    else:
        grid, separator = read_delimited(path, settings, ledger)
    grid = table_rows(grid, path.name, ledger)
    if not (named := header(grid)):
        ledger.add("read", path.name, "no header, so the columns are named 1, 2, 3...")
    sheet = from_grid(grid, named)
    if separator == ";":
        sheet.usual_decimal = ""
    return sheet


def _from_object(source: Any) -> Sheet:
    if isinstance(source, pd.DataFrame | pd.Series):
        return from_frame(pd.DataFrame(source))
    if hasattr(source, "obs") and hasattr(source, "var_names"):
        return _from_anndata(source)
    if np.ndim(source) != 2:
        raise ValueError("Pass a file name, a DataFrame or a 2-D array with one row for each case.")
    require_room(*np.shape(source))
    frame = pd.DataFrame(source.toarray() if hasattr(source, "toarray") else source)
    return from_frame(frame.rename(columns=lambda position: position + 1))


def _from_anndata(data: Any) -> Sheet:
    require_room(*data.shape)
    if data.X is None:
        raise ValueError("It has no matrix X. Copy the layer that you want to X.")
    matrix = data.X[:]
    matrix = matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
    notes = from_frame(data.obs)
    names = [*notes.names, *map(str, data.var_names)]
    return Sheet(names, [*notes.columns, *matrix.T], len(notes.names))


def _read_h5ad(path: Path, settings: Settings, ledger: Ledger) -> Sheet:
    data = import_extra("anndata", "h5ad").read_h5ad(path, backed="r")
    try:
        ledger.add("read", path.name, "the matrix X as features, and obs as annotations")
        return _from_anndata(data)
    finally:
        data.file.close()


def _read_parquet(path: Path, settings: Settings, ledger: Ledger) -> Sheet:
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    require_room(metadata.num_rows, metadata.num_columns)
    ledger.add("read", path.name, "Parquet")
    return from_frame(pd.read_parquet(path))


def _read_xlsx(path: Path, settings: Settings, ledger: Ledger) -> Cells:
    import_extra("openpyxl", "xlsx")
    with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, engine="openpyxl") as book:
        sizes = {
            page.title: _size(page)
            for page in book.book.worksheets
            if page.sheet_state == "visible" or page.title == settings.sheet
        }
        largest = max(sizes, key=lambda title: np.prod(sizes[title]))
        name = largest if settings.sheet is None else one_of("sheet", str(settings.sheet), sizes)
        require_room(*sizes[name])
        frame = book.parse(name, header=None, dtype=object, na_filter=False)
    ledger.add("read", path.name, f"the sheet {name!r}")
    if settings.sheet is None and len(sizes) > 1:
        ledger.add(
            "caution",
            path.name,
            f"Of the sheets {listed(map(repr, sizes))}, the largest, {name!r}, was read. "
            "Choose another with --sheet.",
        )
    return frame.to_numpy().astype(TEXT)


def _size(page: Any) -> tuple[int, int]:
    if page.max_row and page.max_row > 1:
        return page.max_row, page.max_column
    page.reset_dimensions()  # some programs record no size, or a false one
    widths = [len(row) for row in page.values]
    return len(widths), max(widths, default=0)


_BINARY: dict[str, Callable[[Path, Settings, Ledger], Sheet | Cells]] = {
    ".xlsx": _read_xlsx,
    ".xlsm": _read_xlsx,
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
    ".h5ad": _read_h5ad,
}
