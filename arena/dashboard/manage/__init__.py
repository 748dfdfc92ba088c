"""The pages under `/manage`, on which staff run leagues, seasons, courses and assignments."""

from arena.dashboard.manage import (
    assignments,
    class_lists,
    courses,
    downloads,
    home,
    leagues,
    lms,
    marks,
    new_season,
    people,
    seasons,
)

_PARTS = (home, leagues, new_season, seasons, courses, class_lists, people, assignments, marks, lms)

FORMS = [form for part in _PARTS for form in part.FORMS]
ROUTES = [route for part in (*_PARTS, downloads) for route in part.ROUTES]
