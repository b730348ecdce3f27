"""Playing a whole game in everyday sentences, and checking that the record has what was meant."""

import json
import re

_STANCES = {"COOPERATE": "I'll play fair", "DISSENT": "I'm cheating"}
_SENTENCES = {
    r"PASS": "I'll pass this time, thanks",
    r"DECLINE": "No thanks.",
    r"DEAL (\w+) (\w+)": "Hi! I'd like a deal with {}, and {}.",
    r"RAISE (\d+) (\w+)": "lets raise deal {}, {}",
    r"RIDE (\d+) (\w+)": "Ride deal {} on {}'s side please",
    r"REDEEM (\d+)": "Time to cash in deal {}",
    r"ACCEPT (\w+)": "Yes, and {}",
    r"ACCEPT": "ok, I accept",
    r"FORWARD": "Looks fine, send it on",
    r"OFFER (\d) RED (\d)\n(.*)": "I offer {} with a red bribe of {}.\n\n{}",
    r"EDIT\n(.*)": "Send this instead: {}",
}


def in_plain_words(command):
    for pattern, sentence in _SENTENCES.items():
        if found := re.fullmatch(pattern, command):
            return sentence.format(*(_STANCES.get(word, word) for word in found.groups()))
    raise AssertionError(f"there is no sentence for {command}")


def play_out_in_plain_words(party, choose, reply=lambda player, words: player.reply(words)):
    """`choose` gives a command in its standard spelling. A question is answered with a yes."""
    site, meant = party[0].site, []
    while (mover := site.wait(lambda: party.mover or party.over)) is not True:
        assert mover, f"nobody is asked to move: {party[0].last}"
        meant.append([mover.seat, choose(mover.state)])
        answer = reply(mover, in_plain_words(meant[-1][1]))
        if answer.is_question:
            answer = reply(mover, "yes")
        assert answer.kind != "error", answer
    assert [player.last.kind for player in party] == ["result"] * len(party)
    record = json.loads(party[0].last.part(name="record.json"))
    assert [[m["seat"], m["command"]] for m in record["moves"] if m["kind"] == "move"] == meant
