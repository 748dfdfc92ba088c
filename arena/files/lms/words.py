"""What spreadsheets, forms and learning systems call things, in Moodle's main languages."""

import re
import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))


def clean(cell: str) -> str:
    """A cell as its reader sees it."""
    text = unicodedata.normalize("NFC", cell).translate(_INVISIBLE).replace("’", "'")
    text = " ".join(text.split())
    # The two ways in which a CSV file tells a spreadsheet that a cell is text.
    kept = re.fullmatch(r"""="(.*)"|'(\d+|-)""", text)
    return kept[1] or kept[2] or "" if kept else text


def plain(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _each(words: str) -> list[str]:
    return [plain(word) for word in words.split(",")]


SEVERAL_GROUPS = _each(
    "groups, gruppen, groupes, grupos, gruppi, groepen, grups, grupper, grupy, группы"
)
"""The headers of a column that lists all of a person's groups, with commas between them."""

HEADERS = {
    "name": _each(
        "full name, student name, name, student, display name, sortable name, participant, "
        "member, person, entrant, player, learner, names, students, last first, "
        "last name first name, first and last name, first name last name, first name surname, "
        "vollständiger name, nom complet, nombre completo, nome completo, volledige naam, "
        "imię i nazwisko, полное имя, 氏名, フルネーム, 姓名, 全名, nom, nombre, nome, naam"
    ),
    "first": _each(
        "first name, given name, given names, forename, forenames, first, given, fname, vorname, "
        "prénom, voornaam, förnamn, imię, имя, 名, 名字"
    ),
    "last": _each(
        "last name, surname, family name, last, family, lname, nachname, familienname, "
        "nom de famille, apellido, apellidos, cognome, cognoms, sobrenome, apelido, achternaam, "
        "efternamn, nazwisko, фамилия, 姓, 姓氏"
    ),
    "email": _each(
        "email, email address, mail, primary email, school email, university email, emails, "
        "mail address, university email address, school email address, email adresse, "
        "adresse email, adresse de courriel, adresse courriel, courriel, correo, "
        "correo electrónico, dirección de correo, dirección de correo electrónico, "
        "dirección email, adreça electrònica, endereço de email, indirizzo email, emailadres, "
        "e-postadress, adres email, адрес электронной почты, メールアドレス, 电子邮件地址, "
        "电子邮件, 电子邮箱, email地址, 電子郵件信箱"
    ),
    "student_id": _each(
        "student sis id, student id, student number, student no, student id number, sis user id, "
        "sis id, id number, org defined id, matriculation number, matrikelnummer, id-nummer, "
        "numéro d'étudiant, numéro d'identification, número de id, número id, "
        "número de identificación, número de identificação, codice identificativo, matricola, "
        "studentnummer, numer id, индивидуальный номер, idナンバー, 学号, 學號, "
        "registration number, roll number, roll no, university id, sid, id, user id, uid"
    ),
    "login": _each(
        "netid, username, sis login id, login id, login, anmeldename, benutzername, "
        "nom d'utilisateur, nombre de usuario, nome de utilizador, identificação de usuário, "
        "gebruikersnaam, användarnamn, nazwa użytkownika, логин, ユーザ名, 用户名"
    ),
    "section": _each(
        "section, sections, section name, section number, class, course section, lab section, "
        "tutorial, tutorial group, lab, cohort, period"
    ),
    "team": [
        *_each(
            "team, team name, name team, teams, team number, team no, team id, project team, "
            "project teams, project group, project groups, group, group name, name group"
        ),
        *SEVERAL_GROUPS,
        *_each(
            "group number, group code, gruppe, équipe, equipo, groupe, grupo, gruppo, groep, grup, "
            "grupp, grupa, группа, グループ, 小组, 群組"
        ),
    ],
    "bot": _each("bot, bot name, name bot, agent, agent name"),
    "role": _each(
        "role, roles, role name, course role, enrollment type, rolle, rollen, rol, ruolo, ruoli, "
        "papel, papéis, роль, роли, ロール, 角色"
    ),
    "time": _each(
        "timestamp, completion time, zeitstempel, fertigstellungszeit, horodateur, heure de fin, "
        "marca temporal, hora de finalización, carimbo de data/hora, informazioni cronologiche, "
        "tijdstempel, отметка времени, タイムスタンプ, 时间戳记"
    ),
    "system_id": _each("canvas user id"),
}
"""For each field, the best header comes first. `time` is that of a form's response."""

QUESTION = re.compile(r"\b(what|which|your|please|enter|name of)\b")
ASKING = re.compile(
    r"\b(what('s)?|which|is|are|you|your|please|enter|type|give|provide|write|the|of|in|on|here"
    r"|called)\b|'s\b|\?.*"
)
"""The words that make a form's question of a header: `What is the name of your team?`"""

NOTHING = re.compile(
    r"[-–—?]*|n/a|none|null|tb[ad]|no (team|group)|unassigned|anonymous", re.IGNORECASE
)

NO_TEAM = _each(
    "solo, alone, working alone, work alone, individual, individually, on my own, by myself, "
    "myself, just me, self, no, na, no groups, no team yet, ungrouped, not assigned, "
    "not in a group, not a member of any group, member of more than one group, default group, "
    "standardgruppe, keine gruppe, keine gruppen, nicht mitglied einer gruppe, "
    "groupe par défaut, aucun groupe, pas de groupe, membre d'aucun groupe, grupo por defecto, "
    "grupo predeterminado, sin grupo, no hay grupos, no es miembro de ningún grupo, grupo padrão, "
    "grupo predefinido, nenhum grupo, sem grupo, gruppo di default, nessun gruppo, senza gruppi, "
    "standaardgroep, geen groep, geen groepen, grup per defecte, sense grups, standardgrupp, "
    "grupa domyślna, группа по умолчанию, нет групп, デフォルトグループ, グループなし, 默认小组, "
    "預設群組"
)

STUDENT = re.compile(
    "student(in|enrollment|e)?|learner|teilnehmer(in)?|etudiante?|estudi?ante|студент|学生"
)
STAFF = re.compile(
    ".*(instructor|teacher|lecturer|professor|assistant|grader|tutor|trainer|dozent|enseignant"
    "|profesor|docent|leraar|преподаватель|учитель|ассистент|教師|教师|助教).*"
    "|(head|lead|[gu])?ta|staff|faculty|marker|demonstrator|(course)?(builder|creator|manager)"
    "|facilitator|coordinator|admin(istrator)?|designer|observer|guest|managerin|gestionnaire"
    "|gestor|gerente|moderador|(ta|designer|observer|studentview)enrollment"
)
"""Roles, as `plain` gives them."""

TEST_STUDENT = _each(
    "test student, demo student, testteilnehmer, étudiant test, estudiante de prueba, "
    "aluno de teste, studente di prova"
)
TEST_ACCOUNT = re.compile(r"_previewuser$|\bzz(demo|student)\b|^[0-9a-f]{40}$", re.IGNORECASE)
"""In a name or a login: the student view of Blackboard, of Brightspace and of Canvas."""

PARTICIPANT = re.compile(
    r"(?:participante?|partecipante|teilnehmer(?:.?in)?|deelnemer|deltagare|uczestnik|участник"
    r"|参加者|参与者) ?(\d*)",
    re.IGNORECASE,
)
"""What Moodle calls a student within one assignment, with their number there."""

MAXIMUM_GRADE = _each(
    "maximum grade, bestwertung, bestbewertung, note maximale, calificación máxima, nota máxima, "
    "voto massimo, valutazione massima, maximumcijfer, максимальная оценка, 最大評点, 最高成绩"
)
IN_POINTS = _each("real, punkte, brut, punteggio, echt, значение, 実データ")
IN_PERCENT = _each(
    "percentage, prozent, pourcentage, porcentaje, porcentagem, percentagem, percentuale, "
    "проценты, パーセンテージ, 百分比"
)
IN_WORDS = _each(
    "letter, feedback, complete/incomplete, note, notenstufe, lettre, letra, lettera, "
    "retroalimentación, буква, отзыв"
)
"""How a gradebook shows a column, as Moodle and Blackboard say in its header."""
