import re
from pathlib import Path

import arena.sdk

DOCS = Path(__file__).parents[2] / "docs"


def test_the_manual_lists_just_what_the_sdk_exports():
    section = (DOCS / "sdk.md").read_text("utf-8").partition("## What `arena.sdk` exports")[2]
    table = section.strip().partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(arena.sdk.__all__)
