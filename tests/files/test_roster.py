"""Class lists as people save them."""

import csv
import io
import zipfile

import openpyxl
import pytest

from arena.errors import InvalidInput, OverLimit
from arena.files.roster import read_roster
from arena.files.spreadsheet import csv_bytes

CLEAN = (
    "Name,Email,Student ID,Team\nZoë Example,z@example.org,007,1\nBo Sample,b@example.org,12,1\n"
)
PEOPLE = [("Zoë Example", "z@example.org", "007", "1"), ("Bo Sample", "b@example.org", "12", "1")]


@pytest.fixture
def read(tmp_path):
    def read(content, *sheets):
        path = tmp_path / "class"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(r.name, r.email, r.student_id, r.team) for r in read_roster(path, sheets).rows]

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").encode("cp1252"),
        f"```\n{CLEAN}---,---\n```",
        "\ufeffsep=:\n" + CLEAN.replace(",", ":"),
        "Students\nClass, autumn\n\n" + CLEAN.replace("1\nBo", "1\n,,,\nBo") + "Total: 2,,,\n",
        CLEAN.replace("\nBo", "\nSection B\nName,Email,Student ID,Team\nBo"),
        CLEAN.replace(",", "\u00a0, ").replace("007", '="007"').replace("12", "12.0"),
        "GROUP;Surname;E-Mail Address;First_Name;ID number\n"
        "1;Example;z@example.org;Zoe\u0308;007\n1;Sample;mailto:b@example.org;Bo;12",
        "Vorname;Name;Mail;Matrikelnummer;Gruppe\n"
        "Zoë;Example;z@example.org;007;1\nBo;Sample;b@example.org;12;1",
        "Student,ID,SIS User ID,Email,Team\n  Points Possible,,,,\n"
        '"Example, Zoë",91,007,z@example.org,1\n"Sample, Bo",92,12,b@example.org,1',
    ],
)
def test_a_list_is_the_same_however_it_was_saved(read, saved):
    assert read(saved) == PEOPLE


def test_a_lone_column_of_names_keeps_its_commas(read):
    names = [name for name, *_ in read("Name\nSample, Bo\nExample, Jr., Al\nCount O’Dummy")]
    assert names == ["Bo Sample", "Al Example Jr.", "Count O'Dummy"]


def test_a_workbook_is_read_as_its_user_sees_it(read):
    headers = ["Name", "Email", "ID", "Team"]
    book = workbook(
        Notes=[["Bring a laptop"]],
        A=[headers, [*PEOPLE[0][:2], 7, 1.0], [*PEOPLE[1][:2], 12]],
        B=[headers[::-1], ["n/a", 13, None, "Cy Specimen"]],
        Old=[headers, ["Di Dropped", None, 14]],
    )
    book["A"]["C2"].number_format = "000"
    book["A"].merge_cells("D2:D3")
    book["Old"].sheet_state = "hidden"
    assert read(book) == [*PEOPLE, ("Cy Specimen", "", "13", "")]
    assert read(book, "a") == PEOPLE
    with pytest.raises(InvalidInput, match="no sheet 'C'"):
        read(book, "C")


def test_a_formula_gives_its_saved_value_or_is_refused(read):
    book = workbook(A=[["Name", "Email"], ["Bo", '=A2&"@example.org"']])
    with pytest.raises(InvalidInput, match=r"row 2 of 'A' has a formula with no value"):
        read(book)
    book.save(unsaved := io.BytesIO())
    with zipfile.ZipFile(unsaved) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b'<c r="B2">', b'<c r="B2" t="str">')
            new.writestr(name, part.replace(b"<v />", b"<v>Bo@example.org</v>"))
    assert read(saved.getvalue()) == [("Bo", "Bo@example.org", "", "")]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "no row of headers"),
        ("Bo,b@example.org\n", "no row of headers"),
        ("Name,Email\n", "nobody under them"),
        (CLEAN.replace("Bo Sample", "Sample, Bo"), "row 3 has more cells"),
        (CLEAN.replace("Zoë", '"Zoë'), "row 2 opens a quotation mark"),
        (CLEAN.replace("12", "1.23E+11"), "row 3 .* digits a spreadsheet has lost"),
        (CLEAN.replace("007", "#N/A"), "row 2 has the error #N/A under 'Student ID'"),
        (b"PK\x03\x04 and no more", "not an xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "old xls"),
    ],
)
def test_a_refusal_names_the_cause(read, saved, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(saved)


def test_the_limits_hold(read):
    assert len(read("Name\n" + "Bo\n" * 10_000)) == 10_000
    with pytest.raises(OverLimit, match="10,000 rows"):
        read("Name\n" + "Bo\n" * 10_001)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big:
        big.writestr("xl/sharedStrings.xml", bytes(51 << 20))
    with pytest.raises(OverLimit, match="unpacks to more"):
        read(file.getvalue())


def test_text_that_is_written_is_never_a_formula_and_numbers_stay_numbers():
    text = csv_bytes(["=a"], [["+1", " @b", "＝c", "d;=e", -2.5, None]]).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))
    assert rows == [["'=a"], ["'+1", "' @b", "'＝c", "d;=e", -2.5, ""]]
