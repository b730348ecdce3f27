"""Remake the README's pictures of mail: `python -m benchmarks.screenshots`.

With a folder as its argument, it puts there every kind of mail instead: on a phone and on a
desktop, light and dark. It needs Chromium on the PATH.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import chromium
from tests.support.gallery import gallery, plots_mails
from tests.support.office import Office

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTHS = {"phone": 360, "desktop": 900}
SIDE_BY_SIDE = """
    .sheet { columns: 3; column-gap: 30px }
    table { max-width: none !important }
    .sheet table:not(:has(.file)), .sheet div, .sheet p { break-inside: avoid }
    h2 { break-after: avoid }
"""
"""Lays a phone's long strip of mail out in columns, so that it fits a README."""


def photograph(browser, html, path, width, scheme="light"):
    page = browser.new_page(viewport={"width": width, "height": 200}, color_scheme=scheme)
    page.set_content(html)
    page.screenshot(path=path, full_page=True)
    page.close()
    print(f"{path.name:44}{path.stat().st_size // 1000:5} KB")


def main():
    with TemporaryDirectory() as scratch, chromium() as browser:
        office = Office(f"sqlite:///{scratch}/pbem.sqlite3")
        if sys.argv[1:]:
            folder = Path(sys.argv[1])
            for (name, mail), device, scheme in product(
                gallery(office).items(), WIDTHS, ("light", "dark")
            ):
                path = folder / f"{name}-{device}-{scheme}.png"
                photograph(browser, mail.html, path, WIDTHS[device], scheme)
        else:
            mails = plots_mails(office, players=3, cards=7)
            for name, kind in (("turn-mail", "plots-turn"), ("dossier", "plots-result")):
                html = f"{mails[kind].html}<style>{SIDE_BY_SIDE}</style>"
                photograph(browser, html, IMAGES / f"{name}.png", 1060)


if __name__ == "__main__":
    main()
