"""What `compare` returns."""

import html
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from drbench.comparison.judge import Findings
from drbench.comparison.output import FILES, check_folder
from drbench.comparison.report import methods_paragraph, render
from drbench.comparison.settings import Settings
from drbench.comparison.verdict import Answer, leaders, separation
from drbench.core.saving import safe_csv, write_whole
from drbench.palette import METHOD_NAMES


@dataclass(repr=False, eq=False)
class Comparison:
    """Printing it gives the verdict, and a notebook shows the whole report."""

    inputs: list[Path]
    name: str
    settings: Settings
    features: list[str]
    verdict: dict[str, Answer]
    findings: Findings
    other_findings: dict[str, Findings]
    scores: pd.DataFrame
    embeddings: pd.DataFrame
    row_recall: pd.DataFrame
    axes: pd.DataFrame
    ledger: pd.DataFrame

    @property
    def separated(self) -> bool | None:
        """Whether the classes separate more than chance allows. None without two classes."""
        return self.findings.separated

    @property
    def p_value(self) -> float | None:
        """The p-value behind `separated`, adjusted across maps and statistics."""
        return self.findings.classes.p if self.findings.classes else None

    @property
    def sensitivity(self) -> pd.DataFrame:
        """Each answer under the chosen settings, and under each of the others."""
        rows = {}
        for title, found in {"as reported": self.findings, **self.other_findings}.items():
            row: dict[str, object] = {"neighbors": leaders(found.neighbors)}
            row["distances"] = leaders(found.distances)
            if found.classes:
                row |= {"classes": separation(found), "p_adjusted": found.classes.p}
            rows[title] = row
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("setting")

    @property
    def cautions(self) -> list[str]:
        errors = self.scores["error"]
        failed = [f"{METHOD_NAMES[name]} failed: {why}" for name, why in errors.items() if why]
        return [*failed, *self.ledger.loc[self.ledger["action"] == "caution", "reason"]]

    @property
    def summary(self) -> str:
        """The size of what was mapped, and of what was changed to get there."""
        counts = self.ledger["action"].value_counts()
        wording = {
            "row dropped": "rows dropped",
            "column dropped": "columns dropped",
            "imputed": "columns imputed",
            "lowered": "settings lowered",
        }
        changes = [f"{words}: {counts[key]:,}" for key, words in wording.items() if key in counts]
        size = f"{len(self.embeddings):,} rows and {len(self.features):,} features"
        return size + (f" ({'; '.join(changes)})" if changes else "")

    @property
    def methods_paragraph(self) -> str:
        return methods_paragraph(self)

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return render(self)

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write report.html, scores.csv, embeddings.csv and ledger.csv, and return the first."""
        folder = check_folder(out, self.inputs)
        tables = (self.scores.reset_index(), self.embeddings, self.ledger)
        texts = zip(FILES, [self.to_html(), *map(safe_csv, tables)], strict=True)
        folder.mkdir(parents=True, exist_ok=True)
        write_whole({folder / name: text.encode() for name, text in texts})
        return folder / FILES[0]

    def __repr__(self) -> str:
        cautions = (f"Caution: {text}" for text in self.cautions)
        paragraphs = [f"{self.summary}.", *map(str, self.verdict.values()), *cautions]
        return "\n\n".join(textwrap.fill(text, 78, break_on_hyphens=False) for text in paragraphs)

    def _repr_html_(self) -> str:
        # A frame keeps the report's style and the notebook's apart.
        return (
            f'<iframe title="drbench report" srcdoc="{html.escape(self.to_html())}" '
            'style="width: 100%; height: 760px; border: 1px solid #ccc"></iframe>'
        )
