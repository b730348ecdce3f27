"""The manual stays short, and each of its links leads to a file and to a heading in it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_lists_every_page():
    readme, *manual = PAGES
    assert {f"docs/{page.name}" for page in manual} - set(links(readme)) == set()


def words(page):
    """As `wc -w` counts them."""
    return len(page.read_text("utf-8").split())


def test_the_players_page_is_short():
    assert words(ROOT / "docs" / "playing.md") <= 900


def test_the_manual_is_short():
    assert sum(map(words, (ROOT / "docs").rglob("*.md"))) <= 20_000


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# What `it` is, then\n[a](#what-it-is-then) [b](page.md#no) [`c`](gone.md)\n"
        "[d](https://example.org) `[e](code)`\n```sh\n# no\n[f](code)\n```\n"
    )
    assert [link for link in links(page) if not resolves(page, link)] == ["page.md#no", "gone.md"]
