"""Fills in the commands of the real catalogue, from what a person can see in their own mail."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

from pbem.durations import DAY
from pbem.kit import TURN
from pbem.kit.match import AnyGame
from tests.simulation.transcript import ServerMail
from tests.simulation.world import address_of
from tests.support.buttons import commands_on

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus")


@dataclass
class Desk:
    """What somebody has before them as they write."""

    rng: Random
    who: str
    mail: ServerMail | None
    game: AnyGame
    tables: list[str]
    deadline: str
    now: float
    new_mark: object
    """Gives a word that nobody has used before."""
    friends: Collection[str] = ()
    """Those whom they would invite by name."""

    def fill_in(self, command):
        words = [command.name, *map(self._word_for, command.required)]
        for group in command.optional:
            if self.rng.random() < 0.3 or group[0].name == "details":
                words += map(self._word_for, group)
        if "<details>" in command.pattern:
            game = self.rng.choice(["plots", "plots", "messenger"])
            words[1:] = [game, self._details(game, "TOURNAMENT" in command.name)]
        heading = " ".join(words)
        return f"{heading}\n{self.message()}" if command.text else heading

    def message(self):
        """A link makes the server ask before it passes the words on."""
        link = " https://example.org/map" if self.rng.random() < 0.12 else ""
        return f"The weather is lovely in {self.new_mark()}{link}"

    def offered_move(self):
        """One of the answers that the mail offers, if it offers any."""
        mail = self.mail
        if mail and mail.state:
            choices = mail.state["choices"]
        else:
            verbs = tuple(each.name for each in self.game.commands if each.answers)
            tapped = commands_on(mail) if mail and mail.html else []
            choices = [f"{c}<text>" if c[-1] == " " else c for c in tapped if c.startswith(verbs)]
        if not choices:
            return None
        choice = self.rng.choice(choices).strip()
        if "<" not in choice:
            return choice
        named = [each for each in self.game.commands if choice.startswith(each.name)]
        if choice.startswith("EDIT") and mail.state:
            # In lower case a marked word is no longer its first writer's.
            return f"EDIT\n{mail.state['view']['draft'].lower().replace('e', 'a', 1)}"
        return self.fill_in(named[0])

    def order_for_an_offered_move(self):
        """An order that is filled in at random seldom fits any decision."""
        if not (typed := self.offered_move()):
            return None
        kinds = self.game.grammar.parse(typed).command.answers
        start = "NEXT" if TURN in kinds else f"IF {self.rng.choice(kinds)} THEN"
        return " ".join([start, *typed.split()])

    def _word_for(self, part):
        rng, slot = self.rng, part.slot
        if slot is None:
            return part.name
        if set(slot.words) & set(self.game.seat_names):
            seats = self._other_seats()
            count = 2 if part.repeats and seats[1:] and rng.random() < 0.3 else 1
            return ",".join(rng.sample(seats, count))
        match part.name:
            case "table|all|club" if rng.random() < 0.4:
                return rng.choice(["all", "club"])
            case "table" | "table|all|club" | "tournament" if self.tables:
                return rng.choice(self.tables)
            case "move" | "answer" | "attempt" | "fallback":
                return self._any_move(is_answer=part.name == "answer")
            case "address":
                return self._address()
            case "guests" | "person":
                return rng.choice([self._address(), self.somebody(), "bot"])
            case "holder":
                return rng.choice([*self._other_seats(), self.somebody()])
            case "address|bot":
                return rng.choice([self._address(), self._address(), "bot"])
            case "addresses":
                old = rng.choice([self._address(), self.somebody()])
                return f"{old} WITH {rng.choice([self._address(), 'bot'])}"
            case "duration":
                return rng.choice(["1h", "2d", "9d"])
            case "time":
                return rng.choice(["1d", "5d", "20d"]) + rng.choice(["", " BOT"])
            case "date":
                return f"{datetime.fromtimestamp(self.now + rng.randint(1, 9) * DAY, UTC):%Y-%m-%d}"
            case "name":
                return f"{self.who} {rng.choice(['Lee', 'Okafor'])}"
            case "options":
                return rng.choice([f"deadline={self.deadline}", "pace=together", "cards=2"])
        if slot.example.isdecimal():
            return str(rng.randint(1, 3))
        return rng.choice(slot.words) if slot.words else slot.example

    def _other_seats(self):
        text = self.mail.text if self.mail else ""
        shown = [seat for seat in self.game.seat_names if seat in text and seat != self.mail.seat]
        return shown or list(self.game.seat_names)

    def _any_move(self, is_answer):
        if self.rng.random() < 0.6 and (offered := self.offered_move()):
            return offered.replace("\n", " ")
        moves = [each for each in self.game.commands if each.answers]
        fitting = [each for each in moves if (TURN not in each.answers) == is_answer]
        return self.fill_in(self.rng.choice(fitting or moves)).replace("\n", " ")

    def somebody(self):
        """The name of another person, most often one whom the mail names."""
        others = [name for name in NAMES if name != self.who]
        return self.rng.choice([name for name in others if name in (self.mail or "")] or others)

    def _address(self):
        return address_of(self.rng.choice(NAMES))

    def _details(self, game, is_tournament):
        rng = self.rng
        count = rng.randint(3, 4) if is_tournament else rng.choice([1, 2, 2, 3, 3])
        guests = rng.sample([name for name in NAMES if name != self.who], count)
        options = [f"deadline={self.deadline}"]
        if is_tournament:
            options += ["heats=1", f"size={rng.randint(2, 3)}"]
        elif count < 3 and rng.random() < 0.3:
            options.append("bots=1")
        if count > 1 and rng.random() < 0.2:
            options.append("playing=no")
        if game == "plots":
            options += [
                f"cards={rng.choice([2, 4, 8])}",
                f"pace={rng.choice(['turns', 'together'])}",
            ]
        else:
            options += rng.sample(["style=intrigue", "rounds=2", "mistranslation=on"], 1)
        typed = [name if name in self.friends else address_of(name) for name in guests]
        return f"WITH {', '.join(typed)} {' '.join(options)}"
