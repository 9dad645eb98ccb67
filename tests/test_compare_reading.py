"""Every form of one table reads the same, or is refused with the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest

from drbench.comparison.ledger import Ledger
from drbench.comparison.reading.layout import read_table
from drbench.comparison.settings import Settings

FEATURES = ["volume", "mean_hu", "original_glcm_Id"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(14, 3)) * [3000, 5, 0.1]).round(4)
    frame = pd.DataFrame(values, columns=FEATURES)
    frame.insert(0, "ID", [f"{number:03}" for number in rng.permutation(99)[:14]])
    return frame.assign(Subtype=["bénin", "malin"] * 7)


def read(source, label="Subtype", **options):
    return read_table(source, Settings(label, **options), Ledger())


def written(folder, text, name="table.csv", encoding="utf-8"):
    path = folder / name
    data = text.encode(encoding)
    path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return path


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def assert_same(table, frame):
    np.testing.assert_array_equal(table.X, frame[FEATURES])
    assert table.features == FEATURES
    assert table.rows["id"].tolist() == frame["ID"].tolist()
    assert table.rows["label"].tolist() == frame["Subtype"].tolist()


TEXTS = {
    "commas": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "aligned with spaces": lambda f: f.to_string(index=False),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "spaces and decimal commas": lambda f: csv(f, sep=" ", decimal=","),
    "thousands": lambda f: csv(f, float_format="{:,.4f}".format),
    "BOM and CRLF": lambda f: "\ufeff" + csv(f, lineterminator="\r\n"),
    "titles": lambda f: "Export, 3 May\n\nSite;2\n" + csv(f),
    "padded title": lambda f: "Export,,,,\n,,,,\n" + csv(f),
    "blank rows": lambda f: csv(f).replace("\n", "\n\n,,,,\n", 4),
    "units and total": lambda f: csv(f).replace("\n", "\n,mm3,HU,au,\n", 1) + "Total,1,2,3,\n",
    "upper-case label": lambda f: csv(f).replace("Subtype", " SUBTYPE "),
    "unnamed index": lambda f: csv(f, index=True),
    "R's row names": lambda f: csv(f.set_index("ID"), sep=" ", index=True, index_label=False),
    "separator after rows": lambda f: csv(f, lineterminator=",\n").replace(",\n", "\n", 1),
    "features in rows": lambda f: csv(f.set_index("ID").T, index=True),
}


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize("name", ["table.txt", "table.gz"])
def test_text_forms(tmp_path, frame, form, name):
    assert_same(read(written(tmp_path, TEXTS[form](frame), name)), frame)


def test_parquet_and_frames(tmp_path, frame):
    frame.set_index("ID").to_parquet(tmp_path / "table.parquet")
    for source in (tmp_path / "table.parquet", frame, frame.convert_dtypes()):
        assert_same(read(source), frame)


def test_xlsx_with_a_title_and_a_sheet_of_notes(tmp_path, frame):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Export"
    assert_same(read(tmp_path / "table.xlsx"), frame)
    with pytest.raises(ValueError, match="Did you mean 'Data'"):
        read(tmp_path / "table.xlsx", sheet="data")


def test_h5ad_annotations_are_never_features(tmp_path, frame):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    obs = frame.set_index("ID")[["Subtype"]].assign(depth=frame["volume"].to_numpy() / 7)
    obs = obs.astype({"Subtype": object}).set_axis(obs.index.astype(object))
    var = pd.DataFrame(index=pd.Index(FEATURES, dtype=object))
    data = anndata.AnnData(csr_matrix(frame[FEATURES].to_numpy()), obs, var)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(tmp_path / "table.h5ad")
    assert_same(read(tmp_path / "table.h5ad"), frame)


@pytest.mark.parametrize("header", [True, False])
def test_genes_in_rows_with_labels_in_a_second_file(tmp_path, frame, header):
    genes = frame.set_index("ID")[FEATURES].T.rename_axis("gene")
    genes.insert(0, "Description", ["a kinase", "a ligase", "unknown"])
    table = written(tmp_path, csv(genes, sep="\t", index=True))
    labels = written(tmp_path, csv(frame[["ID", "Subtype"]][::-1], header=header), "labels.csv")
    assert_same(read(table, None, labels_file=labels), frame)


def test_no_header_and_labels_in_row_order(tmp_path, frame):
    table = written(tmp_path, csv(frame[FEATURES], sep=" ", header=False))
    labels = written(tmp_path, "\n".join(frame["Subtype"]), "labels.txt")
    found = read(table, None, labels_file=labels)
    np.testing.assert_array_equal(found.X, frame[FEATURES])
    assert found.rows["label"].tolist() == frame["Subtype"].tolist()
    by_number = read(written(tmp_path, csv(frame.drop(columns="ID"), header=False)), 4)
    np.testing.assert_array_equal(by_number.X, frame[FEATURES])


def test_a_blank_corner_is_no_title_and_a_class_is_no_total(tmp_path, frame):
    series = frame.set_index("ID")["Subtype"].rename_axis(None)
    labels = written(tmp_path, csv(series, index=True), "labels.csv")
    assert_same(read(frame.drop(columns="Subtype"), labels_file=labels), frame)
    graded = frame[FEATURES].assign(Subtype=["good", "average"] * 7)
    assert len(read(written(tmp_path, csv(graded))).X) == 14


def test_a_header_of_numbers_is_not_a_row(tmp_path, frame):
    text = csv(pd.DataFrame(frame[FEATURES].to_numpy()))
    np.testing.assert_array_equal(read(written(tmp_path, text), None).X, frame[FEATURES])


def test_roles_and_ids_never_become_features(frame):
    order = np.random.default_rng(1).permutation(14)
    extra = {
        "Unnamed: 0": range(14),
        "PatientID": order * 37 + 1000,
        "lesion_id": order + 0.1,
        "serial": order + 500,
        "diagnostics_Mask-original_VoxelNum": order * 1.5,
        "general_info_VolumeNum": order**2,
        "is_malignant": frame["Subtype"] == "malin",
        "Target": order % 4,
        "scanner": order % 3,
        "who": order // 2,
        "survival_days": order * 3.5,
    }
    ledger = Ledger()
    settings = Settings("Subtype", batch="scanner", group="who", drop="survival_*")
    assert read_table(frame.assign(**extra), settings, ledger).features == FEATURES
    assert {entry.subject for entry in ledger} >= set(extra)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text.split("\n")[0], "no rows"),
        (lambda text: text + "999,1.5,2.5\n", "Line 16 .* has 3 cells"),
        (lambda text: text + "999,1,5,2.5,3.5,malin\n", "Line 16 .* has 6 cells"),
        (lambda text: text + "999,<LOD,2.5,3.5,malin\n", r"'volume' .* row 15 \(999\) has '<LOD'"),
        (lambda text: text + '999,"1,5",2.5,3.5,malin\n', "has '1,5'"),
        (lambda text: text.replace("\n", '\n"', 1), "Line 2 .* unclosed quote"),
        (lambda text: text.replace("Subtype", "Subtypes"), "Did you mean 'Subtypes'"),
        (lambda text: text.replace("mean_hu", "Subtype"), "2 columns are named"),
        (lambda text: "Subtype;a;b\n" + "x;1,234;2,345\n" * 9, "decimals or thousands"),
        (lambda text: "Subtype;a;b\n" + "x;1.234;2.345\n" * 9, "decimals or thousands"),
        (lambda text: "Subtype,a,b\n" + "x,12%,2.5\n" * 9, "has '12%'"),
    ],
)
def test_refusals_name_the_cause(tmp_path, frame, change, message):
    with pytest.raises(ValueError, match=message):
        read(written(tmp_path, change(csv(frame))))


def test_missing_values_can_be_named(tmp_path, frame):
    path = written(tmp_path, csv(frame) + "999,<LOD,-99,NA,malin\n")
    assert np.isnan(read(path, missing="<LOD,-99").X[-1]).all()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_named_not_guessed(tmp_path, frame, encoding):
    path = written(tmp_path, csv(frame), encoding=encoding)
    with pytest.raises(ValueError, match="--encoding"):
        read(path)
    assert_same(read(path, encoding=encoding), frame)


@pytest.mark.parametrize("name", ["table.gz", "table.parquet"])
def test_damaged_files_are_named(tmp_path, frame, name):
    (tmp_path / name).write_bytes(gzip.compress(csv(frame).encode())[:-20])
    with pytest.raises(ValueError, match=name):
        read(tmp_path / name)


def test_a_table_past_the_memory_limit_is_refused(tmp_path, frame, monkeypatch):
    monkeypatch.setenv("DRBENCH_MEMORY_GB", "1e-6")
    with pytest.raises(ValueError, match="A table of 15 by 5 needs"):
        read(written(tmp_path, csv(frame)))


def test_labels_in_another_order_are_refused(frame):
    with pytest.raises(ValueError, match="another order"):
        read(frame[FEATURES], frame["Subtype"][::-1])
