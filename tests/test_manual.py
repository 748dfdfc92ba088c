"""The manual's links, and those that the code gives, lead somewhere; and its TOML is TOML."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *ROOT.glob("examples/*/README.md")]
SOURCES = ("arena", "referee", "workers", "sample_bots", "proto", "deploy")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_to_a_heading_in_it():
    found = [(link, page) for page in PAGES for link in links(page)]
    assert len(found) > len(PAGES)
    assert [(link, page) for link, page in found if not leads_somewhere(link, page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} - set(links(ROOT / "README.md")) == set()


def test_every_toml_example_is_valid_toml():
    """The arena's own reader is more lenient, so it would not notice."""
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    examples = re.findall(r"(?ms)^```toml\n(.*?)^```$", manual)
    assert examples
    assert all(tomllib.loads(example) for example in examples)


def test_the_code_names_only_pages_that_exist():
    found = {
        link.decode()
        for folder in SOURCES
        for file in (ROOT / folder).rglob("*.*")
        if file.is_file() and file.suffix != ".pyc"
        for link in re.findall(rb"docs/[\w-]+\.md(?:#[\w-]+)?", file.read_bytes())
    }
    assert found
    assert [link for link in found if not leads_somewhere(link, ROOT / "README.md")] == []
