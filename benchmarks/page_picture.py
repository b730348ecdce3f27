"""Remake the README's picture of a table's page: `python -m benchmarks.page_picture`."""

from tempfile import TemporaryDirectory

from benchmarks.screenshots import IMAGES
from pbem.resources import TEMPLATES
from tests.support.browser import chromium
from tests.support.direct import seats
from tests.support.luck import seeded_luck
from tests.support.office import Office
from tests.support.web import URL, signed_in


def own_deal(seat):
    return next(deal["id"] for deal in seat.state["view"]["deals"] if seat.seat in deal["sides"])


def seat_in_a_sealed_round(office):
    ann, bo, cy, di = seats(office, "plots", 4, "pace=together name=friday")
    for moves in (
        {ann: [f"DEAL {bo.seat} COOPERATE"], cy: [f"DEAL {di.seat} DISSENT"]},
        {bo: ["ACCEPT COOPERATE"], di: ["ACCEPT COOPERATE", f"DEAL {bo.seat} DISSENT"]},
        {ann: ["RAISE {} COOPERATE"], bo: ["ACCEPT DISSENT"], cy: ["REDEEM {}"]},
        {bo: ["ACCEPT COOPERATE"], di: ["ACCEPT"], cy: [f"DEAL {ann.seat} DISSENT"]},
    ):
        for seat in (ann, bo, cy, di):
            for move in moves.get(seat, ()):
                seat.do(move.format(own_deal(seat)) if "{}" in move else move)
        for seat in [each for each in (ann, bo, cy, di) if each.state["your_move"]]:
            seat.do("PASS")
    di.do("SAY\nNever trust Cy.")
    cy.do(f"TELL {ann.seat}\nThat was only business. With you I would play fair.")
    ann.do(f"TELL {cy.seat}\nProve it.")
    return signed_in(office.player("Ann")).get("/t/friday").html


def main():
    with TemporaryDirectory() as scratch, seeded_luck():
        html = seat_in_a_sealed_round(Office(f"sqlite:///{scratch}/pbem.sqlite3", web_url=URL))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1060, "height": 760})
        page.set_content(html)
        page.add_style_tag(path=TEMPLATES / "web" / "static" / "page.css")
        page.locator("[name=command-1]").first.check()
        page.screenshot(path=IMAGES / "page.png")


if __name__ == "__main__":
    main()
