"""What one seat may know. Nothing else lets a secret out before the game is over."""

from dataclasses import dataclass
from fractions import Fraction

from pbem.games.messenger import scoring
from pbem.games.messenger.accusation import mistranslators, suspects
from pbem.games.messenger.cards import Motive
from pbem.games.messenger.edits import Allowance
from pbem.games.messenger.favours import Favour
from pbem.games.messenger.scoring import Stakes
from pbem.games.messenger.seats import Country, Role, other
from pbem.games.messenger.state import Ending, Offer, Player, Points, Round, State


@dataclass(frozen=True)
class Delegate:
    """A player as the whole table knows them."""

    seat: str
    country: Country
    role: Role
    removed: bool
    card: Motive | None
    """It is None until an accusation or the end of the game has shown it."""


@dataclass(frozen=True)
class Terms:
    """The table options that change what a player sees or may do."""

    message: str
    special_price: str
    mistranslation: bool
    max_offers: int | None
    audit: bool
    favour_points: Fraction
    guess_points: Fraction
    own_favour_points: Fraction
    rounds: int
    cards_are_mostly_selfish: bool


@dataclass
class View:
    rules: Terms
    allowance: Allowance
    round: int
    market: int
    delegates: list[Delegate]
    removed: list[str]
    offers: int
    """How many have been sent in this round."""
    may_offer: bool
    offer: Offer | None
    """The latest that the reader has seen."""
    offer_from: Country | None
    offer_delivered: bool
    under_way_to: Country | None
    awaited: str | None
    ending: Ending | None
    scores: dict[str, Fraction]
    points: dict[str, Points] | None

    seat: str | None = None
    card: Motive | None = None
    stakes: Stakes | None = None
    """None for a watcher or a removed player."""
    said: str | None = None
    heard: str | None = None
    draft: str | None = None
    budget: int | None = None
    original: str | None = None
    """What the author of the draft wrote."""
    foreign: str | None = None
    """The foreign text behind `draft` or `heard`."""
    passed_on: str | None = None
    may_accuse: tuple[str, ...] = ()
    may_accuse_of_mistranslation: tuple[str, ...] = ()
    may_tell: str | None = None
    may_send_aside: bool = False
    favour: Favour | None = None
    """The one that the reader's country wants."""
    candidates: tuple[Favour, ...] = ()
    """For a negotiator: what the other country may want. `GRANT` counts them from 1."""
    guess: Favour | None = None
    own_favour: Favour | None = None
    """For a translator: the one that she wants granted instead."""
    known_favours: tuple[Favour, ...] = ()
    """The reader may not write the words of these."""
    heard_before: tuple[str, ...] = ()
    earlier_offers: tuple[Offer, ...] = ()
    """The last few before the latest that was delivered, from each country in turn."""

    @property
    def live_offer(self) -> Offer | None:
        """The `offer`, unless another that the reader has not seen is on its way in answer."""
        return None if self.offer_delivered and self.under_way_to else self.offer

    @property
    def asked(self) -> bool:
        return self.seat is not None and self.awaited == self.seat


def view_of(state: State, seat: str | None) -> View:
    view, round = _public(state), state.round
    player = round.players.get(seat or "")
    if player is None:
        return view
    view.seat, view.card = seat, player.card
    if player.removed:
        return view
    view.stakes = Stakes.of(player, round, state.rules)
    view.may_accuse = tuple(p.seat for p in suspects(state, player))
    view.may_accuse_of_mistranslation = tuple(p.seat for p in mistranslators(state, player))
    if round.has_talk and (compatriot := round.compatriot(player)):
        view.may_tell, view.may_send_aside = compatriot.seat, player.role == "translator"
    if round.wishes:
        ours = round.wishes[player.country]
        view.favour, view.known_favours = ours.favour, tuple(round.known_favours(player))
        if player.role == "negotiator":
            theirs = round.wishes[other(player.country)]
            view.candidates, view.guess = tuple(theirs.candidates), theirs.guess
        else:
            view.own_favour = ours.translators_own
    _add_messages(view, round, player)
    return view


def _public(state: State) -> View:
    round, rules = state.round, state.rules
    players = round.players.values()
    shown = [player for player in players if player.exposed or state.over]
    return View(
        rules=Terms(
            rules.message,
            rules.special_price,
            rules.mistranslation,
            rules.max_offers,
            rules.audit,
            rules.deck.favour_points,
            rules.deck.guess_points,
            rules.deck.own_favour_points,
            rules.rounds,
            rules.deck.is_mostly_selfish,
        ),
        allowance=state.allowance,
        round=round.number,
        market=round.market,
        delegates=[
            Delegate(p.seat, p.country, p.role, p.removed, p.card if p in shown else None)
            for p in players
        ],
        removed=[player.seat for player in players if player.removed],
        offers=round.offers,
        may_offer=state.may_offer,
        offer=round.offer,
        offer_from=round.offer_from,
        offer_delivered=round.offer is not None,
        under_way_to=round.turn if round.message else None,
        awaited=round.awaited,
        ending=round.ending,
        scores=scoring.scores(state),
        points=scoring.game_points(state) if state.over else None,
        earlier_offers=tuple(round.earlier_offers),
    )


def _add_messages(view: View, round: Round, player: Player) -> None:
    view.said = player.said
    view.passed_on = player.handled.after if player.handled else None
    if player.role == "negotiator" and (heard := round.heard.get(player.country)):
        view.heard, view.foreign, view.heard_before = heard.text, heard.foreign, tuple(heard.before)
    message = round.message
    if message and player.seat in message.seen_by:
        view.offer, view.offer_from, view.offer_delivered = message.offer, other(round.turn), False
    if message and view.asked:
        view.draft, view.budget = message.text, view.allowance.budget(message.text)
        receiving = message.players == 4 and player.country == round.turn
        view.original = None if receiving else message.original
        view.foreign = message.foreign if receiving else None
