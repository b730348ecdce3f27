"""Promise 5: each record verifies against what each of its players really received."""

from pbem.kit.record import RecordError, verify_record
from pbem.kit.registry import installed_games

_COMMITMENT = r"this game's luck later, keep (\w+)"


def check(evidence, table, verdict):
    """Gives the table's record, if there is one and it holds."""
    results = [mail for mail in table.mails if mail.kind == "result" and mail.record]
    if not results:
        return None
    record, ended = results[0].record, results[0].written
    seals = {mail.seal for mail in table.mails if mail.seal}
    commitments = {mail.find(_COMMITMENT) for mail in table.mails} - {None}
    try:
        verify_record(record, installed_games(), seals=sorted(seals))
    except RecordError as error:
        verdict.fail("a record that does not verify", table.name, ended, str(error))
        return None
    if commitments - {record["commitment"]} or any(mail.record != record for mail in results):
        verdict.fail("two stories of one game", table.name, ended, str(commitments))
    verdict.checked[f"records of {record['game']} {record['setup'].get('pace', '')}".strip()] += 1
    if table.name.endswith("-final"):
        verdict.checked["records of a tournament's final"] += 1

    reached = [mail for mail in evidence.transcript.mails if not mail.failure]
    committed = {m.to for m in reached if m.table == table.name and record["commitment"] in m}
    for who in sorted({mail.to for mail in results if mail.seat and not mail.failure}):
        verdict.checked["commitments"] += 1
        if who not in committed:
            verdict.fail("a player without the commitment", table.name, ended, who)
    return record
