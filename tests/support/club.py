"""A club that plays a tournament, each member knowing only their own mail."""

from tests.support.direct import play_while_asked
from tests.support.players import Player, any_choice
from tests.support.snapshots import set_up_once


class Member(Player):
    def bulletins(self, subject=""):
        return [
            mail
            for mail in self.mails
            if mail.headers["X-PBEM-Tournament"] and mail.headers["Subject"].startswith(subject)
        ]

    @property
    def invitation(self):
        return self.bulletins("Invitation")[-1]

    @property
    def tables(self):
        """The latest mail with a state, by table."""
        return {mail.table: mail for mail in self.mails if mail.state}

    @property
    def turns(self):
        return [mail for mail in self.tables.values() if mail.state["your_move"]]

    @property
    def desk(self):
        """The latest mail that is about the tournament itself."""
        return next(m for m in reversed(self.mails) if " tournament " in m.headers["Subject"])


class Club:
    def __init__(self, site, players, game="plots", options="cards=1", name="cup", *, plays=False):
        """Without a game, it is one that the site already has."""
        self.site, self.name = site, name
        self.organiser = Member(site, f"Olga{name}")
        self.guests = [Member(site, f"P{n}{name}") for n in range(1, players + 1 - plays)]
        self.players = [self.organiser] * plays + self.guests
        addresses = ", ".join(guest.address for guest in self.guests)
        self.answer = game and self.organiser.command(
            f"SET JSON on\nNEW TOURNAMENT {game} WITH {addresses} name={name} {options} "
            f"playing={'yes' if plays else 'no'}"
        )

    def join(self, guests=None):
        for guest in self.guests if guests is None else guests:
            assert self.site.wait(lambda guest=guest: guest.bulletins())
            answer = guest.reply("SET JSON on\nJOIN", guest.invitation)
            assert answer.kind != "error", answer
        return self

    def order(self, command):
        """From the organiser, confirmed if need be."""
        answer = self.organiser.reply(command, self.organiser.desk)
        return self.organiser.reply("CONFIRM", answer) if answer.kind == "confirm" else answer

    @property
    def seating(self):
        """Each table's players, by seat."""
        tables = {}
        for player in self.players:
            for name, mail in player.tables.items():
                tables.setdefault(name, {})[mail.state["seat"]] = player
        return tables

    @property
    def closing(self):
        return next(iter(self.organiser.bulletins("The tournament is over")), None)

    def play_on(self, rng, players=None, only=lambda table: True):
        """Gives whether anybody had a move to make."""
        choose, moved = any_choice(rng), False
        for player in self.players if players is None else players:
            while turns := [mail for mail in player.turns if only(mail.table)]:
                answer = player.reply(choose(turns[0].state), turns[0])
                assert answer.kind != "error", answer
                moved = True
        return moved

    def play_heats(self, rng):
        while self.play_on(rng, only=lambda table: not table.endswith("final")):
            pass

    def play_out(self, rng):
        while self.play_on(rng):
            pass
        return self.closing


class QuickClub(Club):
    """Makes its moves through `submit`, and gets mail only when a table stops for somebody else."""

    def play_on(self, rng, players=None, only=lambda table: True):
        players = self.players if players is None else players
        names = sorted({mail.table for each in players for mail in each.turns if only(mail.table)})
        for name in names:
            with self.site.referee.transaction() as tx:
                play_while_asked(tx, name, [each.address for each in players], any_choice(rng))
            self.site.run()
        return bool(names)


@set_up_once
def club_in_the_heats(office, players, *arguments, **named):
    """A `QuickClub` whose guests have all joined."""
    return QuickClub(office, players, *arguments, **named).join()


def standings_in(mail):
    """Each row's words."""
    return [line.split() for line in mail.text.splitlines() if line.startswith("#")]
