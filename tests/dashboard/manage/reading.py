"""What a page of `/manage` tells its visitor."""

import csv
import io
import re
from html import unescape

from markupsafe import Markup


def words(html):
    return Markup(html.replace("><", "> <")).striptags()


def alert(html):
    return words(re.search(r'role="alert">(.*?)</p>', html)[1])


def action(html, end):
    """The address of the form whose own ends so."""
    return unescape(re.search(rf'action="([^"?]*/{end}(\?[^"]*)?)"', html)[1])


def offered(visitor, html):
    """The text of the file that a notice offers."""
    return visitor.get(re.search(r'href="(/download.*?)"', html)[1]).text


def rows(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))
