"""The zips of all submissions that Canvas and Moodle make, and whose each submission is."""

import dataclasses
import io
import zipfile
from datetime import datetime

import pytest

from arena.errors import InvalidInput, NotFound, OverLimit
from arena.files.lms.gradebook import read_identities
from arena.files.lms.submissions import read_submissions
from arena.files.lms.submitters import match_submitters
from arena.files.uploads.archive import pack
from arena.limits import limits
from arena.v1.roster_pb2 import Person

BOT = "import helper\nfrom arena.sdk import Bot\nclass Mine(Bot): ...\n"
FILES = {"bot.py": BOT, "helper.py": "X = 1\n"}
FILE = "assignsubmission_file"
CLASS = [
    Person(name="Zoë Example", team="Red"),
    Person(name="Bo Sample-Dummy", team="red"),
    Person(name="Cy Twin", email="cy1@example.org"),
    Person(name="Cy Twin", email="cy2@example.org"),
    Person(name="Di Instance", team="Team_1"),
    Person(name="Ed Specimen"),
]


def zipped(files, dates=()):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for at, (name, content) in enumerate(files.items()):
            date = dates[at] if dates else (2030, 3, 1, 9, 0, 0)
            archive.writestr(zipfile.ZipInfo(name, date), content)
    return file


def under(prefix, files=FILES):
    return {prefix + name: content for name, content in files.items()}


def packed(files, **options):
    with read_submissions(zipped(files)) as (submissions, _):
        [submission] = submissions
        result = submission.pack(file := io.BytesIO(), **options)
    return result, zipfile.ZipFile(file).namelist()


@pytest.mark.parametrize(
    "files",
    [
        {"examplezoë_501_9001_bot.py": BOT, "examplezoë_501_9002_helper.py": "X = 1\n"},
        {"a_LATE_501_9001_bot-2.py": BOT, "a_LATE_501_9002_helper-1-1.py": "X = 1\n"},
        {"a_501_9001_project-1.zip": zipped(under("project/")).getvalue()},
        under(f"Zoë Example_11_{FILE}_/"),
        under(f"Zoë Example_11_{FILE}/src/") | {f"__MACOSX/Zoë Example_12_{FILE}/._bot.py": ""},
        under(f"Zoë Example_11_{FILE}_") | {"Zoë Example_11_assignsubmission_onlinetext_a": ""},
        under(f"Unpacked again/Red_4_{FILE}/"),
    ],
)
def test_every_layout_gives_the_upload_that_the_student_would_have_sent(files, tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    assert packed(files)[0].hash == pack(tmp_path, io.BytesIO()).hash


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"Bot-3.java": "class Bot {}"}, ["Bot.java"]),
        ({"bot-0a1b2c3d-0000-4000-8000-0123456789ab.py": BOT}, ["bot.py"]),
        ({"bot-1.py": BOT + "open('net-2.txt')", "net-2-1.txt": ""}, ["bot.py", "net-2.txt"]),
        ({"bot.py": BOT, "w-1.txt": "", "w-2.txt": ""}, ["bot.py", "w-1.txt", "w-2.txt"]),
        ({"bot.py": BOT, "data.zip": zipped(FILES).getvalue()}, ["bot.py", "data.zip"]),
        ({"a.zip": zipped(under("a/")).getvalue(), "w.npz": "PK"}, [*FILES, "w.npz"]),
    ],
)
def test_files_get_back_the_names_and_places_that_the_bot_expects(files, names):
    assert packed(under("a_501_9001_", files))[1] == names


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a_501_text.html": ""}, "only text or a link"),
        ({"a_501_9001_report.pdf": "%PDF"}, "is no bot"),
        ({"a_501_9001_a.zip": "", "a_501_9002_b.zip": ""}, "several zips"),
        ({"a_501_9001_a.zip": "PK.."}, r"in 'a\.zip': the zip is cut off"),
        ({"a_501_9001_a.zip": zipped({"../bot.py": BOT}).getvalue()}, "leads outside"),
        (FILES, "such as 'bot.py', are not named as Canvas or Moodle"),
    ],
)
def test_a_refusal_names_the_cause(files, cause):
    with pytest.raises(InvalidInput, match=cause):
        packed(files)


@pytest.mark.parametrize("limit", ["upload_files", "unpacked_bytes", "upload_bytes"])
@pytest.mark.parametrize("files", [FILES, {"a.zip": zipped(FILES).getvalue()}])
def test_a_submission_has_the_limits_of_any_upload(files, limit):
    with pytest.raises(OverLimit, match=limit.upper()):
        packed(under("a_501_9001_", files), within=dataclasses.replace(limits(), **{limit: 1}))


def test_canvas_tells_who_and_who_was_late(tmp_path):
    names = {
        "examplezoë_LATE_501_9001_2030_bot.py": ("examplezoë", "501", True, ["2030_bot.py"]),
        "team_1_502_9002___init__.py": ("team_1", "502", False, ["__init__.py"]),
        "team_2_LATE_503_link.html": ("team_2", "503", True, []),
        "sample--bo_late_504_9003_bot.py": ("sample--bo", "504", True, ["bot.py"]),
        "LATE_anon_aB3x9_9004_bot.py": ("", "aB3x9", True, ["bot.py"]),
    }
    zipfile.ZipFile(file := zipped(dict.fromkeys([*names, "notes.txt"], ""))).extractall(tmp_path)
    for source in (file, tmp_path):
        with read_submissions(source) as (submissions, unclaimed):
            found = [(s.name, s.system_id, s.late, [f.path for f in s.files]) for s in submissions]
        assert (sorted(found), unclaimed) == (sorted(names.values()), ["notes.txt"])
    with pytest.raises(NotFound), read_submissions(tmp_path / "missing.zip"):
        pass


def test_a_files_date_counts_only_if_it_cannot_be_that_of_the_download():
    def uploaded(files, *days):
        dates = [(2030, 3, day, 9, at, 0) for at, day in enumerate(days)]
        with read_submissions(zipped(files, dates)) as (submissions, _):
            return [each.uploaded for each in submissions]

    moodle = under(f"A_1_{FILE}/") | {f"B_2_{FILE}/bot.py": BOT}
    assert uploaded(moodle, 1, 5, 2) == [datetime(2030, 3, 5, 9, 1), datetime(2030, 3, 2, 9, 2)]
    assert uploaded(moodle, 5, 5, 5) == [None, None]
    assert uploaded(under("a_501_9001_"), 1, 5) == [None]


def whose(files, directory=""):
    """The places in the class of the matched, and the names in the zip of the others."""
    identities = read_identities(directory.encode(), "list.csv") if directory else ()
    files = files if isinstance(files, dict) else dict.fromkeys(files, BOT)
    with read_submissions(zipped(files)) as (submissions, _):
        found = match_submitters(submissions, CLASS, identities)
    matched = [[CLASS.index(person) for person in each.people] for each in found.matched]
    assert sorted(sum(matched, list(map(CLASS.index, found.missing)))) == list(range(len(CLASS)))
    ambiguous = [each.submission.name for each in found.ambiguous]
    return matched, ambiguous, [each.name for each in found.unmatched]


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (["sampledummybo_502_9_bot.py", "specimened_503_10_bot.py"], [[0, 1], [5]]),
        (["red_501_9_bot.py", "team_1_502_10_bot.py"], [[0, 1], [4]]),
        ([f"Zoe Example_11_{FILE}/bot.py", f"Team 1_11_{FILE}/bot.py"], [[0, 1], [4]]),
        ([f"Red-Zoë Example_11_{FILE}_bot.py", f"Red-Bo Sample-Dummy_12_{FILE}_bot.py"], [[0, 1]]),
        ([f"Default group-Ed Specimen_11_{FILE}_/bot.py"], [[5]]),
        (["examplezoë_501_text.html", "sampledummybo_502_9_bot.py"], [[0, 1]]),
    ],
)
def test_a_submission_is_a_persons_or_a_teams_and_copies_count_once(files, people):
    assert whose(files) == (people, [], [])


def test_the_ambiguous_and_the_unmatched_are_reported_and_never_guessed():
    strangers = ["Mary-Ed Specimen", "Red-2", "Participant", "Default group"]
    doubtful = ["Cy Twin", "Red-Di Instance", "Ed Specimen", "Ed Specimen"]
    doubtful += ["Zoë Example", "Bo Sample-Dummy"]
    files = {f"{who}_{at}_{FILE}/bot.py": f"# {at}" for at, who in enumerate(strangers + doubtful)}
    assert whose(files) == ([], doubtful, strangers)


def test_of_teammates_copies_the_one_in_time_counts():
    files = dict.fromkeys(["examplezoë_LATE_501_9_bot.py", "sampledummybo_502_10_bot.py"], BOT)
    with read_submissions(zipped(files)) as (submissions, _):
        [matched] = match_submitters(submissions, CLASS).matched
        assert match_submitters(submissions[:1], CLASS).matched[0].sender == CLASS[0]
    assert (matched.submission.late, matched.sender) == (False, None)


def test_the_systems_own_list_tells_namesakes_and_hidden_names_apart():
    gradebook = 'Student,ID,SIS Login ID\n"Twin, Cy",502,cy2@example.org'
    assert whose(["twincy_502_9_bot.py"], gradebook) == ([[3]], [], [])
    worksheet = "Identifier,Full name,Email address\nParticipant 11,Cy Twin,cy1@example.org"
    assert whose([f"Participant_11_{FILE}/bot.py"], worksheet) == ([[2]], [], [])
    assert whose([f"Blue_11_{FILE}/bot.py"], worksheet) == ([], [], ["Blue"])
