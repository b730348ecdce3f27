"""A restore must not forget that somebody has since asked for no more mail."""


def check(evidence, verdict):
    for request in evidence.all_requests:
        if not (request.moment.undone and request.accepted and not request.is_repeat):
            continue
        if request.letter.text.splitlines()[-1] not in ("UNSUBSCRIBE", "FORGET ME"):
            continue
        theirs = [each for each in evidence.all_requests if each.who == request.who]
        if any(each.moment > request.moment and not each.is_repeat for each in theirs):
            continue
        verdict.checked["farewells before a restore"] += 1
        read_again = max(each.moment for each in theirs)
        for mail in evidence.mails:
            is_unasked = mail.to == request.who and mail.written > read_again and mail.seat
            if is_unasked and mail.deadline:
                details = f"{request.who}'s {request.letter.text!r}"
                verdict.fail("a farewell that a restore undid", mail.table, mail.sent, details)
                break
