"""Class lists as learning systems export them, and as forms collect them."""

import pytest

from arena.errors import InvalidInput, OverLimit
from arena.files.roster import parse_roster

ZOE, BO = "Zoë Example", "Bo Sample"
Z, B = "z@example.org", "b@example.org"
WHOLE = [(ZOE, Z, "007", "Red"), (BO, B, "12", "")]


def parse(*lines, **options):
    return parse_roster("\n".join(lines).encode(), "class.csv", **options)


def read(*lines, **options):
    return [(r.name, r.email, r.student_id, r.team) for r in parse(*lines, **options).rows]


def teams(*lines, **options):
    return [row.team for row in parse(*lines, **options).rows]


LAYOUTS = {
    "Canvas's groups": [
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id",
        f'"Example, Zoë",81,007,{Z},A,Red,5,',
        f'"Sample, Bo",82,12,{B},A,,,',
    ],
    "Canvas's gradebook": [
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Team,Bot (31),Team (32)",
        ",,,,,,,Manual Posting,",
        "    Points Possible,,,,,,,10.00,5.00",
        f"Example,Zoë,81,007,{Z},A,Red,9.00,4.00",
        f"Sample,Bo,82,12,{B},A,,9.00,4.00",
        f"Student,Test,83,,{'a1' * 20},A,,,",
    ],
    "Canvas's roster": [
        "Student Name,Student ID,Student SIS ID,Email,Section Name,Team",
        f"{ZOE},81,007,{Z},A,Red",
        f"{BO},82,12,{B},A,",
        "Test Student,83,,,A,",
    ],
    "Moodle's grades": [
        "First name,Last name,ID number,Email address,Group,Bot (Real)",
        f"Zoë,Example,007,{Z},Red,9.00",
        f"Bo,Sample,12,{B},No groups,-",
    ],
    "Moodle's worksheet in German": [
        "ID,Vollständiger Name,ID-Nummer,E-Mail-Adresse,Status,Gruppe",
        f"Teilnehmer/in41,{ZOE},007,{Z},,Red",
        f"Teilnehmer/in42,{BO},12,{B},,Standard-Gruppe",
    ],
    "Blackboard's groups": [
        "Group Code,User Name,Student Id,First Name,Last Name,Email",
        f"Red,zexample,007,Zoë,Example,{Z}",
        f",bsample,12,Bo,Sample,{B}",
        "Red,staff_previewuser,,Example,Staff_PreviewUser,s@example.org",
    ],
    "Brightspace": [
        "OrgDefinedId,Username,Last Name,First Name,Email,Project Groups,End-of-Line Indicator",
        f"#007,#zexample,Example,Zoë,{Z},Red,#",
        f"#12,#bsample,Sample,Bo,{B},,#",
        "#,#demo.31,ZZStudent,ZZDemo,,,#",
    ],
    "Google Forms": [
        "Timestamp,Username,What's your name?,ID,What is the name of your team? Optional,Your bot",
        f"2030/09/01 9:00:00 AM GMT+2,{Z},{ZOE},007,Red,",
        f"2030/09/01 11:00:00 AM GMT+2,{B},{BO},12,Red,",
        f"2030/09/01 1:00:00 PM GMT+2,{B.upper()},{BO},12,Blue,",
        f",{B},{BO},12,Working alone,",
    ],
    "Microsoft Forms": [
        "ID,Start time,Completion time,Email,Name,Please enter your student name,"
        "Your e-mail address,Your student number,Which team are you in?,Team type",
        f"1,,9/1/30 10:00:00,anonymous,,{ZOE},{Z},007,Red,pair",
        f"2,,9/1/30 10:05:00,anonymous,,{BO},{B},12,solo,",
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_systems_export_gives_the_same_people_and_no_grade_is_taken_for_a_bot(layout):
    assert read(*LAYOUTS[layout]) == WHOLE
    assert not any(row.bot for row in parse(*LAYOUTS[layout]).rows)


@pytest.mark.parametrize(
    ("headers", "no_group"),
    [
        ("Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Gruppen", "Keine Gruppen"),
        ("Prénom,Nom,Numéro d’identification,Adresse de courriel,Groupes", "Groupe par défaut"),
        ("Nombre,Apellido(s),Número de ID,Dirección de correo,Grupos", "Grupo por defecto"),
        ("Nome,Sobrenome,Número de identificação,Endereço de email,Grupos", "Grupo padrão"),
        ("Nome,Cognome,Codice identificativo,Indirizzo email,Gruppi", "Gruppo di default"),
        ("Voornaam,Achternaam,ID-nummer,E-mailadres,Groepen", "Standaard groep"),
        ("Имя,Фамилия,Индивидуальный номер,Адрес электронной почты,Группы", "Группа по умолчанию"),
        ("名,姓,IDナンバー,メールアドレス,グループ", "デフォルトグループ"),
    ],
)
def test_moodle_is_read_in_its_main_languages(headers, no_group):
    assert read(headers, f"Zoë,Example,007,{Z},Red", f"Bo,Sample,12,{B},{no_group}") == WHOLE


@pytest.mark.parametrize(
    ("lines", "ids"),
    [
        (["Name,Username,Student ID", "Zoë,zex,", "Bo,bsa,"], ["zex", "bsa"]),
        (["Name,Username,Student ID", "Zoë,zex,007", "Bo,bsa,"], ["007", "bsa"]),
        (["Name,Login ID,User ID", f"Zoë,{Z},007", f"Bo,{B},"], ["007", ""]),
        (["Student,ID,SIS Login ID", "Zoë,81,zex", "Bo,82,bsa"], ["81", "82"]),
        (["ID,Name", "Teilnehmer/in41,Zoë", "Teilnehmer/in42,Bo"], ["", ""]),
        (["ID,Completion time,Name", "1,9/1/30 10:00,Zoë", "2,9/1/30 10:01,Bo"], ["", ""]),
    ],
)
def test_only_what_lasts_stands_in_for_a_missing_id(lines, ids):
    assert [row.student_id for row in parse(*lines).rows] == ids


@pytest.mark.parametrize(
    "lines",
    [
        ["Name,ID,Groups", 'Zoë,1,"Red, Lab A"', 'Bo,2,"Lab B, Red"', "Cy,3,Lab A"],
        ["Name,ID,Group Code", "Zoë,1,Red", "Bo,2,Lab B", "Cy,3,Lab A", "Zoë,1,Lab A", "Bo,2,Red"],
    ],
)
def test_several_groups_are_refused_until_an_option_settles_them(lines):
    with pytest.raises(InvalidInput, match=r"'Zoë' is in several groups \('Red', 'Lab A'\).*--not"):
        parse(*lines)
    assert teams(*lines, not_teams=["lab *"]) == ["Red", "Red", ""]
    assert not any(row.HasField("team") for row in parse(*lines, columns={"team": ""}).rows)


def test_a_teams_own_name_may_have_a_comma():
    assert teams("Name,Team", 'Zoë,"Meld, Inc."') == ["Meld, Inc."]


def test_staff_are_left_out_with_a_note_unless_they_are_students_too():
    roles = ["Student", "Student, Tutor", "Captain", "TA", "Non-editing teacher", "Trainer/in"]
    lines = ["Name,Role,Section", *(f'P{at},"{role}",Lab' for at, role in enumerate(roles))]
    rows, notes = parse(*lines)
    assert [row.name for row in rows] == ["P0", "P1", "P2"]
    assert notes[1].startswith("Left out the staff: 'P3' as 'TA', 'P4' as ")
    assert len(parse(*lines, columns={"role": ""}).rows) == len(roles)
    with pytest.raises(InvalidInput, match="nobody under them who is not staff"):
        parse(lines[0], lines[-1])


def responses(*times):
    return ["Timestamp,Name,Email,Team", *(f"{t},Bo,{B},T{at}" for at, t in enumerate(times))]


@pytest.mark.parametrize(
    ("times", "latest"),
    [
        (["9/2/2030 8:00", "10/1/2030 8:00"], "T1"),
        (["30/9/2030 8:00", "1/10/2030 8:00"], "T1"),
        (["2030-09-02 1:00 PM", "2030-09-02 11:00 AM"], "T0"),
        (["13.10.2030 8:00", "14.09.2030 8:00"], "T0"),
    ],
)
def test_the_latest_response_counts_however_the_sheet_is_sorted(times, latest):
    assert teams(*responses(*times)) == [latest]


@pytest.mark.parametrize("times", [["1/3/2030", "2/2/2030", "1/1/2030"], ["Monday", "Friday"]])
def test_responses_that_cannot_be_put_in_order_are_refused(times):
    with pytest.raises(InvalidInput, match="do not tell which is later"):
        parse(*responses(*times))


def test_a_slip_in_an_id_does_not_replace_a_classmates_response():
    assert len(read("Timestamp,Name,ID", "2030-09-01,Zoë,7", "2030-09-02,Bo,7")) == 2


def test_any_column_can_be_chosen_by_hand():
    lines = ["Entrant's alias;Name;Code;Contact;Group;Project (pairs)", f"{ZOE};x;007;{Z};Lab;Red"]
    columns = {"name": "entrant", "Student ID": "CODE", "email": "Contact", "team": "Project"}
    assert read(*lines, columns=columns) == WHOLE[:1]
    with pytest.raises(InvalidInput, match=r"no one header 'Co': it has .* 'Code', 'Contact'"):
        parse(*lines, columns={"email": "Co"})
    with pytest.raises(InvalidInput, match="cannot hold 'colour': say name, first-name"):
        parse(*lines, columns={"colour": "Code"})


@pytest.mark.parametrize(
    ("sizes", "warned"), [([4, 1, 1], 0), ([6, 5, 5], 0), ([5, 2, 2], 1), ([7], 1), ([30, 30], 1)]
)
def test_an_unusually_large_team_gets_a_warning(sizes, warned):
    rows = [f"P,T{team}" for team, size in enumerate(sizes) for _ in range(size)]
    warnings = parse("Name,Team", *rows).warnings
    assert [f"'T0' has {sizes[0]} people" in each for each in warnings] == [True] * warned


def test_bytes_have_the_same_limit_as_a_file():
    with pytest.raises(OverLimit, match=r"'class\.csv' is over .*ARENA_MAX_FILE_BYTES"):
        parse("Name", "x" * (5 << 20))
