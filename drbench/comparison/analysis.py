"""`compare`: from a table to a verdict."""

import os
from typing import Any

import pandas as pd

from drbench.comparison.axes import axis_features
from drbench.comparison.classes import check_classes
from drbench.comparison.clean import clean, random_rows, scaled
from drbench.comparison.judge import UNREDUCED, Judge
from drbench.comparison.ledger import Ledger
from drbench.comparison.maps import fit_maps, within_limits
from drbench.comparison.output import check_folder
from drbench.comparison.reading.files import as_path
from drbench.comparison.reading.layout import read_table
from drbench.comparison.result import Comparison
from drbench.comparison.sensitivity import under_other_settings
from drbench.comparison.settings import OPTIONS, Settings
from drbench.comparison.verdict import batch_verdict, verdict
from drbench.core.checks import one_of
from drbench.core.geometry import Geometry


def compare(
    table: Any, label: Any = None, *, out: str | os.PathLike[str] | None = None, **options: Any
) -> Comparison:
    """Map a table with each method; say which map to trust, and whether the classes separate.

    `table` is a file name, a DataFrame or an array. `label`, `batch`, `group` and `id` each name
    a column or hold one value for each row; none of them reaches a map. The other options are
    the fields of `drbench.comparison.settings.Settings`, and None means the default. With `out`,
    the report and its tables are saved in that folder.
    """
    given = {one_of("option", name, OPTIONS): value for name, value in options.items()}
    settings = Settings(label, **{name: each for name, each in given.items() if each is not None})
    inputs = [path for source in (table, settings.labels_file) if (path := as_path(source))]
    if out is not None:
        check_folder(out, inputs)

    ledger = Ledger()
    cleaned = clean(read_table(table, settings, ledger), settings, ledger)
    check_classes(cleaned.rows, ledger)
    whole = Geometry(scaled(cleaned.X, settings.scaling))
    sample = random_rows(whole.n, settings.scored_rows, settings.seed)
    scored, unreduced = cleaned, whole
    if len(sample) < whole.n:
        scored, unreduced = cleaned.take(sample), Geometry.of(whole.X[sample])
        ledger.add(
            "caution",
            "subsample",
            f"All {whole.n:,} rows were mapped. Scores, tests, pictures and other settings use a "
            f"random subsample of {len(sample):,} (--scored-rows).",
        )
    embeddings = cleaned.rows.assign(scored=cleaned.rows.index.isin(sample))
    del cleaned  # a large table's unscaled copy is no longer needed
    settings = within_limits(settings, len(sample), ledger)
    maps, failures = fit_maps(whole, sample, settings, ledger)
    for method, Z in maps.items():
        embeddings[[f"{method}_1", f"{method}_2"]] = Z

    spaces = {UNREDUCED: unreduced} | {name: Geometry(Z[sample]) for name, Z in maps.items()}
    judge = Judge(scored, settings)
    findings = judge.findings(spaces, settings.k)
    scores = judge.scores(spaces, findings.classes).reindex([UNREDUCED, *settings.methods])
    scores["error"] = [failures.get(method, "") for method in scores.index]
    others = {}
    if settings.sensitivity and maps:
        others = under_other_settings(scored.X, spaces, judge, settings, ledger)
    answers = verdict(findings, others, len(sample), settings.k)
    if batch_test := judge.test("batch"):
        within = judge.test("label", within="batch") if findings.separated else None
        answers["batches"] = batch_verdict(
            batch_test(spaces), within(spaces) if within else None, findings.separated
        )
    kept = {
        method: judge.row_scores("neighbor_recall", unreduced, spaces[method], settings.k)
        for method in maps
    }
    result = Comparison(
        inputs=inputs,
        name=path.name if (path := as_path(table)) else "your table",
        settings=settings,
        features=scored.features,
        verdict=answers,
        findings=findings,
        other_findings=others,
        scores=scores,
        embeddings=embeddings,
        row_recall=pd.DataFrame(kept, index=sample),
        axes=axis_features(whole, scored, sample, maps),
        ledger=ledger.frame(),
    )
    if out is not None:
        result.save(out)
    return result
