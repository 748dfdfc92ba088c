"""Filling a column of a gradebook. In the samples, `{0}` and `{1}` are the cells to be filled."""

import csv
import io
import random

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import MultiCellRange

from arena.errors import InvalidInput, OverLimit
from arena.files.lms.gradebook import fill_gradebook
from arena.v1.roster_pb2 import Person

ZOE = Person(name="Zoë Example", email="zoe@example.org", student_id="007")
BO = Person(name="Bo Sample", email="bo@example.org", student_id="12")
MARKS = [(ZOE, 87.5), (BO, 0)]

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Bot two (30),Bot (31),Final Score\n"
    ",,,,,,Manual Posting,\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\n"
    '"Example, Zoë",12,007,zex,A,4.00,{0},80.00\n'
    '"Sample, Bo",82,,bo@example.org,A,,{1},\n'
    '"Student, Test",83,,f00d,A,,3.00,\n'
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 9 Score] |4"\t'
    '"Bot [Total Pts: 40 Score] |5"\r\n'
    '"Example"\t"Zoë"\t"zoe"\t""\t""\t"{0}"\r\n'
    '"Sample"\t"Bo"\t"bo"\t""\t""\t"{1}"'
)
BRIGHTSPACE = (
    "OrgDefinedId,Bot Points Grade <Numeric MaxPoints:8 Weight:10>,Bot Scheme Symbol,"
    "End-of-Line Indicator\r\n#007,{0},,#\r\n#12,{1},,#\r\n"
)
MOODLE = (
    '"First name","Last name","Email address","Assignment: Bot (Percentage)",'
    '"Assignment: Bot (Real)","Assignment: Bot (Feedback)"\n'
    'Zoë,Example,zoe@example.org,-,{0},"Two\r\n""lines"""\nBo,Sample,bo@example.org,-,{1},\n'
)
WORKSHEET = (
    'ID,"Vollständiger Name",Bewertung,Bestwertung\n'
    'Teilnehmer/in41,"Zoë Example",{0},"10,00"\nTeilnehmer/in42,"Bo Sample",{1},"10,00"\n'
)
REORDERED = "Bot (3),Student\n4,Points Possible\n{0},Zoë Example\n{1},Bo Sample"
EUROPEAN = CANVAS.replace(",", ";").replace(".00", ",00").replace("; ", ", ")


def fill(sample, *cells, column="bot", marks=MARKS, **options):
    data = sample.format(*cells or ("", "")).encode()
    return fill_gradebook(data, "grades.csv", column, marks, **options)


@pytest.mark.parametrize(
    ("sample", "encoding", "column", "empty", "grade"),
    [
        (CANVAS, "utf-8", "bot", "", "17.5"),
        (CANVAS.replace("20.00", '"1,000.00"'), "utf-8", "Bot (31)", "N/A", "875"),
        (EUROPEAN, "utf-8-sig", "Bot", "", "17,5"),
        (EUROPEAN + "\x1a", "cp1252", "Bot", "", "17,5"),
        (BLACKBOARD, "utf-16", "Bot", "Needs Grading", "35"),
        ("\ufeff" + BLACKBOARD.replace("Score", "Percentage"), "utf-16-be", "Bot", "", "87.5"),
        (BRIGHTSPACE, "utf-8-sig", "Bot", "", "7"),
        (MOODLE, "utf-8", "Bot", "-", "87.5"),
        (MOODLE, "utf-8", "Assignment: Bot", "-", "87.5"),
        (MOODLE.replace("Assignment: ", "作业\uff1a"), "utf-8", "Bot", "-", "87.5"),
        (REORDERED, "utf-8", "Bot", "", "3.5"),
        (WORKSHEET, "utf-8-sig", "Bewertung", "", '"8,75"'),
    ],
)
def test_one_column_is_filled_and_no_other_byte_changes(sample, encoding, column, empty, grade):
    book = fill_gradebook(sample.format(empty, empty).encode(encoding), "grades", column, MARKS)
    assert book.data == sample.format(grade, "0").encode(encoding)
    assert book.filled == 2
    assert book.replaced == book.unmatched_rows == book.unmatched_people == []
    assert fill_gradebook(book.data, "grades", column, MARKS) == book


def test_any_csv_keeps_its_other_cells():
    chance = random.Random(1)
    for _ in range(60):
        delimiter, end = chance.choice(",;\t"), chance.choice(["\n", "\r\n", "\r", "\r\r\n"])
        texts = ["".join(chance.choices('a ,;\t"\n', k=chance.randrange(5))) for _ in range(4)]
        quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])

        def saved(*grades, texts=texts, delimiter=delimiter, end=end, quoting=quoting):
            rows = [
                ["Notes", "Email", "Bot", "More"],
                [],
                [texts[0], ZOE.email, grades[0], texts[1]],
            ]
            rows += [["", "", ""], [texts[2], BO.email, grades[1], texts[3]]]
            style = {"delimiter": delimiter, "lineterminator": end, "quoting": quoting}
            csv.writer(text := io.StringIO(), **style).writerows(rows)
            return text.getvalue().encode()

        assert fill_gradebook(saved(1, 2), "grades", "Bot", MARKS, 8).data == saved(7, 0)


def test_a_row_that_stops_short_is_lengthened():
    book = fill("ID,Quiz,Bot\n007\n12,3", points=8)
    assert book.data == b"ID,Quiz,Bot\n007,,7\n12,3,0"


def test_replaced_grades_and_the_unmatched_on_both_sides_are_named():
    sample = CANVAS + '"Other, Ed",84,13,ed,A,,9.00,\n"Twin, Cy",85,15,cy,A,,,\n'
    cy = Person(name="Cy Twin", student_id="14")
    book = fill(sample, "12.00", "0.00", marks=[*MARKS, (cy, 50)])
    assert book.data.decode() == sample.format("17.5", "0.00")
    assert [(str(who), old, new) for who, old, new in book.replaced] == [
        ("Zoë Example (zex)", "12.00", "17.5")
    ]
    assert [(place, who.name, why) for place, who, why in book.unmatched_rows] == [
        ("row 7", "Ed Other", "not on the class list"),
        ("row 8", "Cy Twin", "'Cy Twin' has another id"),
    ]
    assert (book.unmatched_people, book.header) == ([cy], "Bot (31)")


def test_no_mark_and_an_excusal_leave_the_cell():
    book = fill(CANVAS, "EX", "4.00", marks=[(ZOE, 50), (BO, None)])
    assert book.data.decode() == CANVAS.format("EX", "4.00")
    assert ([who.name for who in book.excused], book.filled) == ([ZOE.name], 0)


def test_points_that_are_missing_or_overruled_get_a_warning():
    assert "out of 100" in fill(MOODLE).warnings[0]
    given = fill(MOODLE, points=3)
    assert (given.data.decode(), given.warnings) == (MOODLE.format("2.63", "0"), [])
    overruled = fill(CANVAS, points=8)
    assert overruled.data.decode() == CANVAS.format("7", "0")
    assert overruled.warnings == ["'Bot (31)' is out of 20.00, but a full mark gets 8."]


def test_a_column_of_percentages_gets_percentages():
    sample = "Email,Quiz: Bot (Percentage)\nzoe@example.org,{0}\nbo@example.org,{1}\n"
    assert fill(sample, "5.00 %", "-", points=8).data.decode() == sample.format("87.5 %", "0 %")


@pytest.mark.parametrize(
    ("sample", "options", "cause"),
    [
        (CANVAS, {"column": "Score"}, r"is called 'Score': there are 'Final Score', .*'Bot \(31"),
        (
            CANVAS.replace("Bot two", "Bot"),
            {},
            r"any of 'Bot \(30\)', 'Bot \(31\)'",
        ),
        (CANVAS, {"column": "Student"}, "no column is called 'Student'"),
        (CANVAS, {"column": "Final Score"}, "is calculated from others"),
        (BLACKBOARD, {"column": "Total"}, "is calculated from others"),
        (BLACKBOARD.replace("40 Score", "40 Letter"), {}, "is not in numbers"),
        (BLACKBOARD.replace("40", "1,000"), {}, "is out of '1,000': give the points"),
        (CANVAS.replace("20.00", "0.00"), {}, "is out of '0.00': give the points"),
        (CANVAS, {"points": 0}, "must be above 0"),
        (CANVAS, {"marks": [(BO, float("nan"))]}, "is not 0 to 100"),
        ("Bot\n1\n", {}, "nobody under a header"),
    ],
)
def test_a_refusal_names_the_cause(sample, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        fill(sample, **options)


def fill_workbook(*more, merged=""):
    book = openpyxl.Workbook()
    for row in [["ID number", "Bot (Real)"], ["007", "-", *more], [12, 3]]:
        book.active.append(row)
    book.active["B2"].number_format = "0.00"
    book.active.merged_cells = MultiCellRange(merged)
    book.create_sheet("Notes").append(["Kept"])
    book.save(file := io.BytesIO())
    return fill_gradebook(file.getvalue(), "grades.xlsx", "Bot", MARKS, 20)


def test_a_workbook_gets_numbers_and_keeps_the_rest():
    filled = fill_workbook("=B2*2")
    book = openpyxl.load_workbook(io.BytesIO(filled.data))
    assert list(book.active.values)[1:] == [("007", 17.5, "=B2*2"), (12, 0, None)]
    assert (book.active["B2"].number_format, book["Notes"]["A1"].value) == ("0.00", "Kept")
    assert "has formulas" in filled.warnings[0]
    assert fill_workbook().warnings == []


def test_merged_cells_that_cannot_be_written_are_refused():
    with pytest.raises(InvalidInput, match="B3 merged with another"):
        fill_workbook(merged="B2:B3")
    with pytest.raises(OverLimit, match="merged cells"):
        fill_workbook(merged="D9:Z999999")
