"""What spreadsheets and learning platforms call the columns of a class list."""

import re
import unicodedata
from collections.abc import Sequence

# The best comes first: Canvas has both `ID`, which is its own, and `SIS User ID`.
_HEADERS = {
    "name": "full name, student name, name, student, display name, sortable name, participant, "
    "member, person, entrant, player, learner, names, students, last first, last name first name, "
    "nom, nombre, nome, naam",
    "first": "first name, given name, given names, forename, forenames, first, given, fname, "
    "vorname, prenom, voornaam",
    "last": "last name, surname, family name, last, family, lname, nachname, familienname, "
    "nom de famille, apellido, apellidos, cognome, achternaam",
    "email": "email, email address, mail, primary email, school email, university email, "
    "emails, mail address, email adresse, adresse email, courriel, correo, correo electronico",
    "student_id": "student id, student number, student no, student id number, sis user id, sis id, "
    "id number, org defined id, matriculation number, matrikelnummer, registration number, "
    "roll number, roll no, university id, sid, id, user id, uid, netid, username",
    "section": "section, sections, section name, section number, class, course section, "
    "lab section, tutorial, tutorial group, lab, cohort, period",
    "team": "team, team name, teams, team number, team no, team id, project team, project group, "
    "group, group name, groups, group number, gruppe, equipe, equipo",
    "bot": "bot, bot name, name of bot, agent, agent name",
}


def _plain(header: str) -> str:
    """Without case, accents, spaces, punctuation, or a remark in brackets."""
    text = unicodedata.normalize("NFKD", re.sub(r"\(.*?\)|\[.*?\]", "", header[:100]).casefold())
    return "".join(filter(str.isalnum, text.replace("#", "no")))


_MEANINGS = {
    _plain(header): (field, rank)
    for field, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split(","))
}


def columns_of(cells: Sequence[str]) -> dict[str, list[int]]:
    """Where each field is, if these are headers: in several columns if they have one header."""
    found: dict[str, dict[int, list[int]]] = {}
    for column, cell in enumerate(cells):
        header = _plain(cell)
        if meaning := _MEANINGS.get(header) or _MEANINGS.get(header.removeprefix("student")):
            field, rank = meaning
            found.setdefault(field, {}).setdefault(rank, []).append(column)
    columns = {field: ranks[min(ranks)] for field, ranks in found.items()}
    return columns if columns.keys() & {"name", "first", "last"} else {}
