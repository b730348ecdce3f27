"""One run from start to verdict, made up from a seed or read from a script."""

import itertools

from tests.simulation import oracle
from tests.simulation.people import People
from tests.simulation.steps import MODERATOR, Restart, Wait, Write
from tests.simulation.world import World

_AFTERWARDS = 1_000_000
"""The steps of the ending are numbered from here."""
_SILENT_DAYS = 60


def simulate(seed, length, new_database_url):
    """Gives the script and the verdict."""
    script = []
    with World(new_database_url) as world:
        for step in itertools.islice(People(seed, world).steps(), length):
            script.append(step)
            world.do(step)
        _bring_to_an_end(world)
    return script, oracle.judge(world.transcript)


def transcript_of(script, new_database_url):
    with World(new_database_url) as world:
        for step in script:
            world.do(step)
        _bring_to_an_end(world)
    return world.transcript


def replay(script, new_database_url):
    return oracle.judge(transcript_of(script, new_database_url))


def _bring_to_an_end(world):
    """The post heals, everyone falls silent, and a moderator ends the games that outlast that."""
    numbers = itertools.count(_AFTERWARDS)
    world.heal()
    world.do(Wait(next(numbers), 3 * 24))
    world.do(Restart(next(numbers)))
    world.do(Wait(next(numbers), _SILENT_DAYS * 24))
    mails = [mail for mail in world.transcript.mails if not (mail.undone or mail.failure)]
    over = {mail.table for mail in mails if mail.kind == "result"}
    going_on = {mail.table: mail.to for mail in mails if mail.table not in over and mail.seat}
    for table, who in going_on.items():
        world.do(Write(next(numbers), who, "STATUS", table))
        world.do(Write(next(numbers), MODERATOR, f"ADMIN TERMINATE {table}"))
    world.do(Wait(next(numbers), 1))
