"""Telling mail that no person wrote, by its headers."""

import re

from pbem.mail.addresses import mailboxes
from pbem.mail.message import Kind
from pbem.mail.reading.mime import Part

_DAEMON = re.compile(r"mail(?:er)?[-_. ]?(?:daemon|delivery (?:sub)?system)", re.IGNORECASE)
# A person may write from these, so they need a second sign.
_POSTMASTER = re.compile(r"\bpost_?master\b", re.IGNORECASE)
_ROLE = re.compile(r"\b(?:admin|administrator|root|system|no-?reply)\b", re.IGNORECASE)
_NO_REPLY = re.compile(r"(?:no|do[-_.]?not)[-_.]?reply\b", re.IGNORECASE)
_FAILURE_SUBJECT = re.compile(
    r"(?:undeliver(?:able|ed)|returned mail|failure notice|non.?delivery|unzustellbar"
    r"|non remis|(?:mail |message )?delivery (?:status|fail|has failed|notification|report|error)"
    r"|mail system error|message not delivered)",
    re.IGNORECASE,
)
_FAILURE_WORD = re.compile(r"deliver|fail|error|return|notif|エラー", re.IGNORECASE)
# Only as a prefix with its colon, or as the whole subject: "Away until Monday" is a command.
_ABSENCE_SUBJECT = re.compile(
    r"\[?(?:auto(?:matic|mated)?[- ]?(?:reply|response|svar)|auto|out of (?:the )?office"
    r"(?: auto[- ]?reply| reply)?|automatische antwort|abwesenheitsnotiz|réponse automatique"
    r"|respuesta automática|resposta automática|risposta automatica|automatisch antwoord"
    r"|automatiskt? svar|automaattinen vastaus|odpowiedź automatyczna|automatická odpověď"
    r"|автоматический ответ|автоответ|自动回复|自動回覆|自動応答|자동 회신) ?(?:[:：\]]|$|\(?re:)",
    re.IGNORECASE,
)
_RESPONDER_HEADERS = (
    *("x-autoreply", "x-autorespond", "x-autoresponder", "x-auto-reply", "x-autoreply-from"),
    *("x-mail-autoreply", "x-qq-auto-reply"),
)
_LIST_HEADERS = ("list-id", "list-post", "list-unsubscribe", "mailing-list", "x-mailing-list")
_COMPLAINT_SUBJECT = re.compile(r"complaint about message from \S+$")


def classify(mail: Part, subject: str, envelope_from: str | None) -> tuple[Kind, str]:
    """A mail's kind, and the reason for it if no person wrote it."""
    headers = mail.headers
    if "x-pbem-kind" in headers:
        return "auto-reply", "it has an X-PBEM-Kind header, so a game server wrote it"

    report = mail.parameters.get("report-type", "").lower()
    media_types = {part.media_type for part in mail.walk()}
    if report == "feedback-report" or "message/feedback-report" in media_types:
        return "report", "it is a feedback report"
    if _COMPLAINT_SUBJECT.match(subject):
        return "report", "its subject is that of Microsoft's junk mail reports"
    if "x-apple-unsubscribe" in headers:
        return "report", "it is Apple Mail's request to unsubscribe"
    if report == "disposition-notification":
        return "auto-reply", "it is a read receipt"
    if mail.media_type == "multipart/report":
        return "bounce", "it is a delivery report"
    if "x-failed-recipients" in headers:
        return "bounce", "it has the header x-failed-recipients"

    author = headers.get("from")
    local_parts = " ".join(address.partition("@")[0] for _, address in mailboxes(author))
    return_path = headers.get("return-path") if envelope_from is None else envelope_from or "<>"
    if _DAEMON.search(author) or _DAEMON.search(return_path):
        return "bounce", "it is from a mailer daemon"
    if _FAILURE_SUBJECT.match(subject):
        return "bounce", "its subject is that of a delivery notice"
    from_postmaster = bool(_POSTMASTER.search(local_parts or author))
    from_role = from_postmaster or bool(_ROLE.search(local_parts))
    signs = from_postmaster + (mail.media_type == "multipart/mixed")
    if from_role and signs + bool(_FAILURE_WORD.search(subject)) >= 2:
        return "bounce", "it is from a postmaster, and shaped like a delivery notice"

    null_sender = return_path.replace(" ", "") == "<>"
    if reason := _responder_sign(mail, subject):
        return "bounce" if from_role and null_sender else "auto-reply", reason
    if null_sender:
        return "bounce", "its envelope sender is empty"
    if "message/delivery-status" in media_types:
        return "bounce", "it holds a delivery status"
    if name := next((name for name in _LIST_HEADERS if name in headers), None):
        return "list", f"it has the header {name}"
    if headers.get("precedence").lower() in ("bulk", "list", "junk"):
        return "list", "its Precedence is that of bulk mail"
    if _NO_REPLY.match(local_parts):
        return "auto-reply", "it is from a no-reply address"
    return "human", ""


def _responder_sign(mail: Part, subject: str) -> str | None:
    headers = mail.headers
    for value in headers.all("auto-submitted"):
        if not re.match(r"no\b", value, re.IGNORECASE):
            return "it has the header auto-submitted"
    if name := next((name for name in _RESPONDER_HEADERS if name in headers), None):
        return f"it has the header {name}"
    marks = (headers.get(name).lower() for name in ("precedence", "x-precedence", "x-apple-action"))
    if any(mark in ("auto_reply", "vacation") for mark in marks):
        return "it is marked as a vacation reply"
    if _ABSENCE_SUBJECT.match(subject):
        return "its subject is that of an automatic reply"
    return None
