"""Remake the README's pictures of mail: `python -m benchmarks.screenshots`.

With a folder as its argument, it puts there every kind of mail instead: on a phone and on a
desktop, light and dark. It needs Chromium on the PATH.
"""

import sys
from html import escape
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import chromium
from tests.support.gallery import gallery, plots_mails, talk_mails
from tests.support.luck import seeded_luck
from tests.support.office import Office

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTHS = {"phone": 360, "desktop": 900}
PHONE = '<iframe width="360" height="{}" style="border:0;border-radius:14px" srcdoc="{}"></iframe>'


def side_by_side(screens, height):
    """Each screen is a mail, and how far down it has been scrolled."""
    hidden = "<style>html{{overflow:hidden}}body{{margin-top:-{}px!important}}</style>"
    frames = (PHONE.format(height, escape(html + hidden.format(top))) for html, top in screens)
    return f'<body style="margin:12px;display:flex;gap:12px;background:#d9d3c4">{"".join(frames)}'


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
            with seeded_luck(3):
                mails = plots_mails(office, players=3, cards=7) | talk_mails(office)
            turns = [
                (mails[name].html, 0) for name in ("plots-turn", "talk-exchange", "plots-answer")
            ]
            dossier = [(mails["plots-result"].html, top) for top in (0, 700, 1400)]
            for name, screens in (("turn-mail", turns), ("dossier", dossier)):
                photograph(browser, side_by_side(screens, 700), IMAGES / f"{name}.png", 1128)


if __name__ == "__main__":
    main()
