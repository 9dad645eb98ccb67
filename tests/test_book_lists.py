"""The book's lists cover what they say they cover."""

import re
from pathlib import Path

import pytest

import drbench
from drbench.study.manifest import read_manifest
from drbench.study.parameters import read_parameter_file, study_from_parameters

ROOT = Path(__file__).parents[1]


def test_corrections_list_every_box():
    pages = [page for page in ROOT.glob("book/**/*.md") if ".ipynb_checkpoints" not in page.parts]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    boxes = re.findall(r"^\((fix-[\w-]+)\)=$", text, re.MULTILINE)
    assert len(boxes) == text.count(":class: paper-differs") > 0
    listed = re.findall(r"\(#(fix-[\w-]+)\)", (ROOT / "book/corrections.md").read_text("utf-8"))
    assert sorted(listed) == sorted(boxes)


def test_the_manual_names_everything_public():
    manual = (ROOT / "docs/api.md").read_text("utf-8")
    names = {name.removesuffix("_samples") for name in (*drbench.__all__, *drbench.plots.__all__)}
    assert not [name for name in names if not re.search(rf"[`.]{name}\b", manual)]


@pytest.mark.filterwarnings("error:.*incomplete")
@pytest.mark.parametrize(
    "file",
    [each for each in sorted(ROOT.glob("notebooks/studies/*.yml")) if each.stem != "quick"],
    ids=lambda file: file.stem,
)
def test_shipped_results_are_their_study_files_in_full(file):
    study, _ = study_from_parameters(read_parameter_file(file))
    folder = ROOT / "book/results" / file.stem
    assert read_manifest(folder)["study"] == study.definition()
    rows = len(study.conditions()) * study.replicates * len(study.entries["methods"])
    assert len(drbench.load_results(folder)) == rows
