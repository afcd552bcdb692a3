import gzip
import io
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from knn_core.tables import read_table
from knn_core.tables.notes import TableError
from knn_core.tables.reading import limits
from knn_core.tables.reading.cells import Format
from knn_core.tables.reading.table import compact, load_table

CLEAN = """size,price,city,kind
1.5,1200,Köln,cat
2.25,35,Paris,dog
,1250000,Köln,cat
-4.125,980,São Paulo,dog
5.5,4100,Paris,cat
6,77,Köln,dog
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

ALIGNED = CLEAN.replace("\n,", "\n?,").replace("São Paulo", '"São Paulo"')
ARFF = """% Pets, with commas, in a comment
@RELATION pets

@attribute size REAL
@attribute 'price'\tnumeric
@attribute city string
@attribute kind {cat, dog}
@data
"""


def load(text, **options):
    data = text.encode() if isinstance(text, str) else text
    return load_table(io.BytesIO(data), Format(**options))


def said(table):
    return " ".join(map(str, table.notes))


def column(cells, separator=",", **options):
    rows = [f'"{cell}"{separator}{"ab"[n % 2]}' for n, cell in enumerate(cells)]
    return load("\n".join([f"x{separator}y", *rows]), **options).frame["x"]


SAVED_AS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1250000", "1.250.000").replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1250000", "1\xa0250\xa0000"),
    "thousands commas": CLEAN.replace("1250000", '"1,250,000"').replace("1200", '"1,200"'),
    "currency": CLEAN.replace("1200", '"$1,200.00"').replace("-4.125", "(4.125)"),
    "tabs": CLEAN.replace(",", "\t"),
    "gzip": gzip.compress(CLEAN.encode()),
    "runs of spaces": ALIGNED.replace(",", "   "),
    "spaces and tabs": " " + ALIGNED.replace(",", "  ").replace("  K", "\tK").replace("\n", " \n "),
    "doubled tabs": ALIGNED.replace(",", "\t").replace("35\t", "35\t\t"),
    "arff": ARFF + ALIGNED.split("\n", 1)[1].replace('"', "'").replace("dog\n", "dog % woof\n"),
    "orange": CLEAN.replace("kind\n", "kind\nc,continuous,d,cat dog\n,,,class\n").replace(
        ",", "\t"
    ),
    "orange with no roles": CLEAN.replace("kind\n", "kind\nc,c,d,d\n,,,\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": EUROPEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("dog\n", "dog\n\n,,,\n  \n"),
    "title": "Pets, by city\n\n" + EUROPEAN,
    "padded title": "Pets;;;\n;;;\n" + EUROPEAN,
    "metadata": "Exported,2024-01-02\nRows,6\n\n" + CLEAN,
    "group names": "Measures,Measures,About,About\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\ncm,EUR,,\n"),
    "total": CLEAN + "11.125,1256392,Total,\n",
    "code fence": f"```csv\n{CLEAN}```",
    "sep line": "sep=;\n" + EUROPEAN,
    "two files joined": CLEAN.replace("5.5,", "size,price,city,kind\n5.5,"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces and quotes": CLEAN.replace(",Paris,", ', "Paris" ,'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "case": CLEAN.replace("77,Köln,dog", "77,KÖLN,Dog "),
    "separate accents": CLEAN.replace("ö", "o\u0308", 1),
    "minus sign": CLEAN.replace("-", "−"),
    **{mark: CLEAN.replace("\n,", f"\n{mark},") for mark in ("NA", "N/A", "?", "#DIV/0!", "-")},
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_is_the_clean_table(way):
    assert_frame_equal(load(SAVED_AS[way]).frame, pd.read_csv(io.StringIO(CLEAN)))


@pytest.mark.parametrize("rows", [1, 300])
@pytest.mark.parametrize(
    ("encoding", "header", "label"),
    [
        ("cp1252", "Driver’s age", "a"),
        ("cp1252", "Größe", "a"),
        ("cp1252", "µg", "a"),
        ("cp1252", "°C", "a"),
        ("cp949", "몸무게", "남자"),
        ("gbk", "长度", "苹果"),
        ("shift_jis", "身長", "りんご"),
        ("cp1251", "город", "Москва"),
    ],
)
def test_encodings(encoding, header, label, rows):
    frame = load((f"{header},y\n" + f"1.5,{label}\n" * rows).encode(encoding)).frame
    assert (frame.columns[0], frame["y"][0]) == (header, label)


@pytest.mark.parametrize("name", ["°C", "µm", "m²", "Größe", "Пуло", "👩‍🔧"])
def test_valid_utf8_is_never_taken_for_another_encoding(name):
    assert load(f"{name},y\n1,2\n").frame.columns[0] == name


def test_a_guessed_encoding_is_said_beside_the_other_readings(files):
    table = load_table(files / "windows_1252.csv")
    assert "choose the encoding" in said(table)
    assert table.readings["cp1252"] == "Driver’s age dose (µg)"
    for encoding in ("gb18030", "cp932", "cp949"):
        other = load_table(files / "windows_1252.csv", Format(encoding=encoding))
        assert table.readings[encoding] == " ".join(other.frame.columns[:2])
    assert load(CLEAN).readings == {}


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("spaces.data", (6, 3)),
        ("double_tab.txt", (23, 3)),
        ("tiny.arff", (10, 3)),
        ("three_header_rows.tab", (10, 3)),
        ("survey.csv", (90, 6)),
        ("kg.csv", (200, 3)),
        ("gbk.csv", (6, 2)),
    ],
)
def test_files_that_courses_hand_out_lose_no_cell(files, name, shape):
    frame = load_table(files / name).frame
    assert frame.shape == shape
    assert frame.notna().all(axis=None)


@pytest.mark.parametrize(
    "text",
    ["x,y\n1,M\n2,F\n3,NA\n", "x,y\n1,YES\n2,NO\n3,NA\n", "x,y\nNA,RL\n2,RM\n3,NA\n"],
)
def test_na_is_still_missing_among_answers_and_where_numbers_use_it(text):
    assert load(text).frame["y"].isna().tolist() == [False, False, True]


def test_spaces_inside_cells_do_not_split_them():
    assert load("New York\t1\nSan Jose\t2\nLas Vegas\t3\n").frame.shape == (3, 2)
    assert load("My list\nfull name,age\nAnn Lee,3\nBo Kim,4\n").frame.shape == (2, 2)


def test_sparse_arff_and_declared_categories():
    header = "@relation r\n@attribute n real\n@attribute c {7,8,9}\n@data\n"
    frame = load(header + "{0 2.5}\n{1 8}\n{0 1, 1 9}\n").frame
    assert frame.to_dict("list") == {"n": [2.5, 0, 1], "c": ["7", "8", "9"]}


def test_rows_of_single_letters_are_not_an_orange_header():
    assert len(load("a,b\nc,d\nm,c\nc,d\n").frame) == 3


def test_row_labels_as_r_writes_them():
    frame = load('"x" "y"\n"1" 0.5 "a"\n"2" 1.5 "b"\n"3" 2.5 "a"\n').frame
    assert frame.to_dict("list") == {"column 1": [1, 2, 3], "x": [0.5, 1.5, 2.5], "y": list("aba")}


def test_a_path_a_text_file_and_a_file_that_was_already_read(tmp_path):
    path = tmp_path / "pets.csv"
    path.write_text(CLEAN, "utf-8")
    upload = io.BytesIO(CLEAN.encode())
    for source in (path, str(path), io.StringIO(CLEAN), upload, upload):
        assert_frame_equal(read_table(source), pd.read_csv(path))


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3.5,a\n4.9,3.0,a\n6.3,3.3,b\n",
        "5,1;3,5;a\n4,9;3,0;a\n6,3;3,3;b\n",
        "1,2,rare\n4,3,a\n6,3,a\n",
        "1,2,3\n4,3,1\n6,3,0\n",
        "?,?,a\n4.9,3.0,a\n6.3,3.3,b\n",
        ",,a\n4.9,3.0,a\n6.3,3.3,b\n",
        "sunny,hot,no\nsunny,mild,yes\nrain,hot,no\n",
        "0,1,2,3\n4,5,6,7\n8,9,10,11\n",
    ],
)
def test_a_file_with_no_header_loses_no_row(text):
    table = load(text)
    assert table.frame.shape[0] == 3
    assert table.frame.columns[0] == "column 1"
    assert "first row is data" in said(table)


@pytest.mark.parametrize(
    "header", ["a,b,c", "0,1,2", "2019,2020,2021", "x,2019,2020", "a,NA,c", "a,b,2020"]
)
def test_names_are_not_data(header):
    frame = load(f"{header}\n1.5,7,3\n2.5,4,1\n").frame
    assert (list(frame.columns), len(frame)) == (header.split(","), 2)


def test_the_header_option_overrules():
    assert list(load("7,3\n1,2\n", header=True).frame.columns) == ["7", "3"]
    assert len(load("a,b\nc,d\n", header=False).frame) == 2


def test_blank_and_repeated_names_are_made_unique():
    frame = load(",a,a,a (2)\n0,1,2,3\n1,5,4,3\n").frame
    assert list(frame.columns) == ["column 1", "a", "a (3)", "a (2)"]
    assert frame.iloc[1].tolist() == [1, 5, 4, 3]


def test_rows_keep_the_numbers_that_a_spreadsheet_gives_them():
    assert load('Title\n\na,b\n1,"x\ny"\n\n2,z\n').row_numbers.tolist() == [4, 6]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "2"], ",", [1234, 2]),
        (["1.234", "2"], ",", [1.234, 2]),
        (["1.234", "2"], "\t", [1.234, 2]),
        (["1.234", "2,5"], ";", [1234, 2.5]),
        (["1.234", "2.5"], ";", [1.234, 2.5]),
        (["1,234", "0,125"], ";", [1.234, 0.125]),
        (["1,5", "2,25"], ",", [1.5, 2.25]),
        (["1,23,456", "1'000"], ",", [123456, 1000]),
        (["5 cm", "7.5 cm"], ",", [5, 7.5]),
        (["58kg", "60 kg", "61  KG", "62"], ",", [58, 60, 61, 62]),
        (["1st", "2nd", "3rd", "3rd"], ",", ["1st", "2nd", "3rd", "3rd"]),
        (["NA", "EU", "APAC"], ",", ["NA", "EU", "APAC"]),
        (["5%", "12.5%"], ",", [5, 12.5]),
        (["1e-3", "+2", ".5", "3-"], ",", [0.001, 2, 0.5, -3]),
        (["5 cm", "7 mm"], ",", ["5 cm", "7 mm"]),
        (["$5", "€7"], ",", ["$5", "€7"]),
        (["00123", "10001"], ",", ["00123", "10001"]),
        (["9007199254740993", "1"], ",", ["9007199254740993", "1"]),
        (["+", "-", "None"], ",", ["+", "-", "None"]),
        (["0", "1", "2", "0", "3+"] * 2, ",", ["0", "1", "2", "0", "3+"] * 2),
    ],
)
def test_cells(cells, separator, expected):
    assert column(cells, separator, header=True).tolist() == expected


@pytest.mark.parametrize(("cell", "separator"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_a_number_that_reads_two_ways_is_refused_until_the_mark_is_chosen(cell, separator):
    with pytest.raises(TableError, match=f"“x”, “{cell}” in row 3 .* decimal mark"):
        column(["7", cell], separator)
    both = {column(["7", cell], separator, decimal=mark)[1] for mark in ".,"}
    assert both == {1.234, 1234}


def test_another_column_can_show_the_decimal_mark():
    assert load("a;b\n1.234;0,5\n").frame["a"][0] == 1234
    assert load("a;b\n1.234;0.5\n").frame["a"][0] == 1.234


@pytest.mark.parametrize("slip", ["about 3", "inf", "5k", "1e999"])
def test_a_slip_among_numbers_is_missing_and_never_silent(slip):
    with pytest.warns(UserWarning, match=f"“x”.*“{slip}”.*row 4"):
        frame = read_table(io.StringIO(f"x,y\n1,a\n2,b\n{slip},a\n4,b\n5,a\n"))
    assert frame["x"].isna().tolist() == [False, False, True, False, False]


def test_merged_labels_are_named():
    table = load("x,y\n1,New York\n2,new york\n3,New York\n4,NewYork \n5,Rome\n")
    assert table.frame["y"].tolist() == ["New York"] * 4 + ["Rome"]
    assert "“new york” as “New York”, “NewYork ” as “New York”" in said(table)


def test_a_class_named_like_a_total_is_data():
    assert len(load("x,y\n" + "1,good\n" * 600 + "2,average\n" * 3).frame) == 603


def test_a_short_row_is_said():
    table = load("a,b,c\n1,2,3\n4,5\n", separator=",")
    assert np.isnan(table.frame["c"][1])
    assert "Too few cells in row 3" in said(table)


MANY = "1,2,x\n" * 60


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows of data"),
        (f"a,b,c\n{MANY}1,2,5,x\n{MANY}", "Row 62 has 4 cells"),
        (f"a,b,c\n{MANY}1,2,5,\n{MANY}", "Row 62 has 4 cells"),
        (f'a,b,c\n{MANY}1,2,"x\n{MANY}', "Row 62 .* quotation mark"),
        (f'a,b,c\n{MANY}1,2,"x\n1,2,"y\n{MANY}', "Row 62 .* quotation mark"),
        ("a,b,y\n1,2,x\n3,4,y\n1,2,3,x\n", "Row 4 has 4 cells"),
        ("a b y\n1 2 x\n3 4 y\n5 6 x\n1 2 3 x\n", "Row 5 has 4 cells"),
        ("<!DOCTYPE html>\n<html>\n<p>a,b</p>", "web page"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("@relation r\n@attribute a real\n@data\n1\n2,3\n", "Row 5 has 2 cells"),
        ("@relation r\n@attribute a real\n", "no @data"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (bytes(range(256)), "not a workbook, nor"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(TableError, match=cause):
        load(data)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"1" * (limits.MAX_BYTES + 1), "50 MB"),
        (lambda: gzip.compress(b"1" * (limits.MAX_BYTES + 1), 1), "Unpacked.*50 MB"),
        (lambda: b"1 " * 5_000_000, "2,000 columns"),
        (lambda: b"1,2\n" * (limits.MAX_ROWS + 1), "250,000 rows"),
        (lambda: b"1,2\n" + b"\n" * 2_000_000, "250,000 rows"),
        (lambda: (b"1," * limits.MAX_COLUMNS + b"1\n") * 2, "2,000 columns"),
        (lambda: b"1," * 5_000_000, "2,000 columns"),
        (lambda: b"1,2\n" * 10_000 + b"1," * 1_500, "8,000,000 cells"),
    ],
)
def test_limits(make, cause):
    with pytest.raises(TableError, match=cause):
        load(make())


def test_a_compact_table_holds_the_same_cells_in_less_than_its_file():
    text = "shade,kind\n" + "255,a\n0,b\n7,\n" * 1_000
    table = load(text)
    compact(table)
    assert table.frame.memory_usage(deep=True).sum() < len(text) / 2
    assert table.frame.to_csv(index=False, lineterminator="\n") == text


def test_a_thousand_columns():
    values = np.random.default_rng(0).integers(0, 256, (120, 1000))
    frame = pd.DataFrame(values).add_prefix("pixel")
    assert_frame_equal(load(frame.to_csv(index=False)).frame, frame)


@pytest.mark.parametrize("seed", range(75))
def test_random_tables_survive_random_ways_of_saving(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([6, 25, 300]))
    words = ["red", "dark, blue", "it's", 'say "hi"', "a;b", "été"]
    makers = [
        lambda: random.normal(0, 10.0 ** random.integers(-3, 6), rows),
        lambda: random.integers(-5, 5000, rows),
        lambda: np.resize(random.choice(words, 3), rows).tolist(),
    ]
    kinds = [0, *random.integers(3, size=random.integers(1, 6))]
    frame = pd.DataFrame({f"c{n}": makers[kind]() for n, kind in enumerate(kinds)})
    frame.loc[random.integers(rows), "c0"] = np.nan
    separator, decimal = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")][seed % 5]
    header = random.random() < 0.8
    text = frame.to_csv(
        index=False,
        sep=separator,
        decimal=decimal,
        header=header,
        na_rep=random.choice(["", "NA", "?"]),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=int(random.choice([0, 1])) if separator == ";" else 1,
    )
    text = random.choice(["", "My table\n", "My table\n\n"]) + text
    found = load(text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))).frame
    assert_frame_equal(
        found if header else found.set_axis(frame.columns, axis=1), frame, check_exact=True
    )


def test_damaged_files_are_read_or_refused_and_never_crash():
    random = np.random.default_rng(0)
    for _ in range(200):
        data = bytearray(str(random.choice([CLEAN, EUROPEAN])).encode())
        for _ in range(random.integers(1, 8)):
            at = random.integers(len(data) + 1)
            data[at : at + random.integers(12)] = [random.choice(list(b',;"\n\r\t.-e0 %$\0\xff'))]
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                table = load(bytes(data))
            except TableError:
                continue
        assert len(table.frame) == len(table.row_numbers) > 0
        assert table.frame.columns.is_unique
