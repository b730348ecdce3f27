"""Signing in to the pages. A browser asks, a code goes by mail, and the two make a session."""

import hashlib
import hmac
import secrets

from sqlalchemy import Text, cast
from sqlmodel import Session, col, delete, select

from pbem.durations import DAY, MINUTE, format_duration
from pbem.kit import Refusal
from pbem.referee.tables import departures
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import rate_limits
from pbem.store.models import Browser, Person

CODE_LASTS = 15 * MINUTE
SESSION_LASTS = 90 * DAY
_DIGITS = 8
_TRIES = 5
_TAG = 8


def new_cookie() -> str:
    return secrets.token_urlsafe(32)


def tag_of(cookie: str) -> str:
    """What `SIGN IN` calls the browser. It is no secret."""
    return hashed(cookie)[:_TAG]


def ask(tx: Transaction, cookie: str, address: str, client: str) -> Notice | None:
    """Gives the mail with the code, if one may go. Only the client's own limit is refused aloud."""
    rate_limits.hit_or_refuse(tx, rate_limits.CODES_FOR_A_CLIENT, client, "requests for a code")
    person = _owner(tx, address)
    browser = Browser(key=hashed(cookie), person_id=person.id, expires=tx.now + CODE_LASTS)
    tx.session.add(browser)
    may_go = person.gets_mail and rate_limits.try_hit(tx, rate_limits.CODES, person.mailbox)
    if not may_go or not (
        tx.is_known(person) or rate_limits.try_hit(tx, rate_limits.ALL_CODES, None)
    ):
        return None
    _give_code(tx, browser, notice := Notice(person))
    return notice


def ask_by_mail(tx: Transaction, tag: str, reply: Notice) -> None:
    """Others can use up the codes that the form sends to an address, but not this."""
    theirs = select(Browser).where(Browser.person_id == reply.person.id, Browser.expires > tx.now)
    waiting = theirs.where(~col(Browser.signed_in), col(Browser.key).startswith(tag))
    if not (browser := tx.session.exec(waiting).first()):
        raise Refusal("No such browser is waiting for you. Give your address on the page again.")
    _give_code(tx, browser, reply)


def _owner(tx: Transaction, address: str) -> Person:
    """Anybody can claim a second address, so one that has played here stands for itself."""
    claimed = cast(Person.aliases, Text).contains(f'"{address}"', autoescape=True)
    claimant, own = tx.session.exec(select(Person).where(claimed)).first(), tx.person(address)
    return claimant if claimant and not tx.is_known(own) else own


def _give_code(tx: Transaction, browser: Browser, notice: Notice) -> None:
    code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
    browser.code, browser.tries = hashed(browser.key + code), 0
    browser.expires = tx.now + CODE_LASTS
    notice.title = "Your code for signing in"
    notice.say(f"Your code is {code}", "strong")
    notice.say(
        f"Type it at {tx.site.web_url} within {format_duration(CODE_LASTS)}, and give it to "
        "nobody. If you did not ask for it, ignore this mail."
    )


def enter(tx: Transaction, cookie: str, typed: str) -> str | None:
    """Gives the session's cookie, if the code is right."""
    browser = tx.session.get(Browser, hashed(cookie), with_for_update=True)
    if not (browser and browser.code and browser.expires > tx.now and browser.tries < _TRIES):
        return None
    browser.tries += 1
    digits = "".join(filter(str.isdecimal, typed))
    if not hmac.compare_digest(browser.code, hashed(browser.key + digits)):
        return None
    tx.session.delete(browser)
    person, cookie = tx.session.get_one(Person, browser.person_id), new_cookie()
    person.proved = True
    departures.lift_suspension(tx, person)
    lasts = tx.now + SESSION_LASTS
    tx.session.add(Browser(key=hashed(cookie), person_id=person.id, signed_in=True, expires=lasts))
    return cookie


def person_at(tx: Transaction, cookie: str) -> Person | None:
    found = select(Person).join(Browser).where(Browser.key == hashed(cookie), Browser.signed_in)
    return tx.session.exec(found.where(Browser.expires > tx.now, ~col(Person.banned))).first()


def sign_out(session: Session, cookie: str) -> None:
    session.exec(delete(Browser).where(col(Browser.key) == hashed(cookie)))


def sign_out_everywhere(session: Session, person: Person) -> None:
    session.exec(delete(Browser).where(col(Browser.person_id) == person.id))


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
