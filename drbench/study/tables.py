"""Results as Arrow tables, and as Parquet files that carry their own checksum."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from drbench.core.saving import write_whole
from drbench.study.columns import DETAILS, KEYS
from drbench.study.manifest import Definition

PART_PATTERN = "part-*.parquet"


def schema_of(study: Definition) -> pa.Schema:
    label = pa.dictionary(pa.int32(), pa.string())
    keys = zip(KEYS, [label, pa.int64(), pa.float64(), pa.int64(), pa.int64(), label], strict=True)
    details = zip(DETAILS, [pa.int32(), pa.int64(), label], strict=True)
    return pa.schema([*keys, *((name, pa.float64()) for name in study["metrics"]), *details])


def from_rows(rows: Sequence[tuple[Any, ...]], study: Definition) -> pa.Table:
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=schema_of(study))


def arranged(tables: Sequence[pa.Table], study: Definition) -> pa.Table:
    """The rows that belong to `study`, each once, in the study's order."""
    schema = schema_of(study)
    table = pa.concat_tables(
        [schema.empty_table(), *(each.select(schema.names) for each in tables)]
    )
    position = np.zeros(len(table), np.int64)
    belongs = np.ones(len(table), bool)
    for name, levels in zip(KEYS, _levels(study), strict=True):
        if name == "replicate":
            codes = table[name].to_numpy()
        else:
            codes = pc.index_in(table[name], pa.array(levels)).fill_null(len(levels)).to_numpy()
        belongs &= codes < len(levels)
        position *= len(levels)
        position += codes
    if belongs.all() and (position[1:] > position[:-1]).all():
        return table
    rows = np.flatnonzero(belongs)
    return table.take(rows[np.unique(position[rows], return_index=True)[1]])


def expected_rows(study: Definition) -> int:
    return int(np.prod([len(levels) for levels in _levels(study)]))


def _levels(study: Definition) -> list[Sequence[Any]]:
    grid = [list(study[name]) for name in ("scenarios", "n", "noise_var", "p")]
    return [*grid, range(study["replicates"]), list(study["methods"])]


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Plain text and number columns, whose types do not depend on the values."""
    types = {"scenario": object, "method": object, "error": object, "graph_components": float}
    columns = {}
    # Arrow lends read-only memory. Copying a column at a time keeps the peak low.
    for name in table.column_names:
        values = np.array(table[name].to_pandas(), types.get(name))
        columns[name] = pd.Series(values, dtype=values.dtype, copy=False)
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(columns, copy=False)


def _part_name(content: bytes) -> str:
    return PART_PATTERN.replace("*", hashlib.sha256(content).hexdigest()[:16])


def write_part(folder: Path, table: pa.Table) -> Path:
    metrics = [name for name in table.column_names if name not in KEYS + DETAILS]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        compression="zstd",
        use_dictionary=[name for name in KEYS + DETAILS if name not in ("replicate", "seed")],
        use_byte_stream_split=metrics,
        column_encoding={"replicate": "DELTA_BINARY_PACKED", "seed": "DELTA_BINARY_PACKED"},
    )
    content = sink.getvalue().to_pybytes()
    path = folder / _part_name(content)
    write_whole({path: content})
    return path


def read_part(path: Path) -> pa.Table | None:
    """The file's rows, or None if its bytes are not those that were written."""
    content = path.read_bytes()
    if path.name != _part_name(content):
        return None
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
