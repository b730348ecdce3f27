"""Detecting bounces, auto-replies, reports and list mail by their headers."""

import re
from urllib.parse import unquote

from pbem.mail.addresses import mailboxes, normal_address
from pbem.mail.message import Kind
from pbem.mail.parse.mime import Part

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
    r"(?:\[[^\]]{1,40}\] ?)?"  # a list's tag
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
_MAX_LIST_HEADER = 1_000
_POSTING_ADDRESS = re.compile(r"mailto: ?([^\s<>?,]+)", re.IGNORECASE)
_MAILING_LIST = re.compile(r"^(?:list )?<?([^\s<>;]+)", re.IGNORECASE)
_LIST_ID = re.compile(r"(?:^|<)([^\s<>]++)>?$")
_RECALL_WORDS = ("recall", "rückruf", "rappel", "recuperar", "richiama", "intrekken")
_COMPLAINT_SUBJECT = re.compile(r"complaint about message from \S+$")


def classify(mail: Part, subject: str, envelope_from: str | None, text: str) -> tuple[Kind, str]:
    """A mail's kind, and the reason for it if no person wrote it. `text` is how its body begins."""
    report = mail.parameters.get("report-type", "").lower()
    types = {part.media_type for part in mail.walk()}
    is_feedback = report == "feedback-report" or "message/feedback-report" in types
    author = mail.get("from", "")
    local_parts = " ".join(address.partition("@")[0] for _, address in mailboxes(author))
    return_path = mail.get("return-path", "") if envelope_from is None else envelope_from or "<>"
    null_sender = return_path.replace(" ", "") == "<>"
    from_postmaster = bool(_POSTMASTER.search(local_parts or author))
    from_role = from_postmaster or bool(_ROLE.search(local_parts))
    hints = from_postmaster + (mail.media_type == "multipart/mixed")
    is_like_a_notice = from_role and hints + bool(_FAILURE_WORD.search(subject)) >= 2
    responder: Kind = "bounce" if from_role and null_sender else "auto-reply"
    submitted = [v for v in mail.get_all("auto-submitted", []) if not re.match(r"(?i)no\b", v)]
    precedence = {value.lower() for value in mail.get_all("precedence", [])}
    marks = precedence | {mail.get(name, "").lower() for name in ("x-precedence", "x-apple-action")}
    is_junk_from_a_list = "junk" in precedence and any(name in mail for name in _LIST_HEADERS)
    # The first that holds decides. A list may front the site's own address, so its signs are last.
    signs: list[tuple[object, Kind, str]] = [
        ("x-pbem-kind" in mail, "auto-reply", "a game server wrote it, as X-PBEM-Kind shows"),
        (is_feedback, "report", "it is a feedback report"),
        (_COMPLAINT_SUBJECT.match(subject), "report", "it is Microsoft's junk mail report"),
        ("x-apple-unsubscribe" in mail, "report", "it is Apple Mail's request to unsubscribe"),
        (report == "disposition-notification", "auto-reply", "it is a read receipt"),
        (_is_recall_notice(mail, subject, text), "auto-reply", "it is Outlook's notice of recall"),
        (mail.media_type == "multipart/report", "bounce", "it is a delivery report"),
        ("x-failed-recipients" in mail, "bounce", "it has the header x-failed-recipients"),
        (_DAEMON.search(f"{author}\n{return_path}"), "bounce", "it is from a mailer daemon"),
        (_FAILURE_SUBJECT.match(subject), "bounce", "its subject is that of a delivery notice"),
        (is_like_a_notice, "bounce", "it is from a postmaster, and shaped like a delivery notice"),
        (submitted, responder, "it has the header auto-submitted"),
        *((name in mail, responder, f"it has the header {name}") for name in _RESPONDER_HEADERS),
        (marks & {"auto_reply", "vacation"}, responder, "it is marked as a vacation reply"),
        (_ABSENCE_SUBJECT.match(subject), responder, "its subject is that of an automatic reply"),
        (null_sender, "bounce", "its envelope sender is empty"),
        ("message/delivery-status" in types, "bounce", "it holds a delivery status"),
        (_NO_REPLY.match(local_parts), "auto-reply", "it is from a no-reply address"),
        (is_junk_from_a_list, "auto-reply", "its Precedence is that of a vacation reply"),
        *((name in mail, "list", f"it has the header {name}") for name in _LIST_HEADERS),
        (precedence & {"bulk", "list", "junk"}, "list", "its Precedence is that of bulk mail"),
    ]
    return next(((kind, reason) for holds, kind, reason in signs if holds), ("human", ""))


def list_addresses(mail: Part) -> list[str]:
    """Where to post to the list that a mail came through."""
    written = _POSTING_ADDRESS.findall(mail.get("list-post", "")[:_MAX_LIST_HEADER])
    for name in ("mailing-list", "x-mailing-list"):
        written += _MAILING_LIST.findall(mail.get(name, "")[:_MAX_LIST_HEADER])
    if list_id := _LIST_ID.search(mail.get("list-id", "")[:_MAX_LIST_HEADER]):
        written.append(list_id[1] if "@" in list_id[1] else list_id[1].replace(".", "@", 1))
    return list(dict.fromkeys(filter(None, (normal_address(unquote(a)) for a in written))))


def _is_recall_notice(mail: Part, subject: str, text: str) -> bool:
    """Its subject is "Recall: title", and its first sentence names that title in quotes."""
    prefix, colon, title = (part.strip() for part in subject.partition(":"))
    is_from_outlook = mail.get("x-callingtelephonenumber", "").lower() == "ipm.note"
    if not colon or not (is_from_outlook or prefix.lower() in _RECALL_WORDS):
        return False
    sentence = " ".join(text[:2_000].partition("\n\n")[0].split())
    return bool(re.search(f'["“”„«] ?{re.escape(title)} ?["“”»]', sentence))
