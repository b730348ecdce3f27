"""What mail programs, gateways, scanners and lists add to a mail: footers, notices and tags.

Wording that is known word for word is left out in silence. A paragraph that only resembles such a
notice may be the writer's own, so it is told apart and shown to them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from pbem.mail.message import Shape
from pbem.mail.parse import patterns
from pbem.mail.parse.patterns import any_of

_MAX_LINES = 12
_MIN_WRAPPED_LENGTH = 40

_PRODUCT = any_of(
    "iphone ipad ios android galaxy samsung huawei xiaomi xperia pixel blackberry outlook windows"
    " yahoo aol gmail proton protonmail k~9 thunderbird airmail spark bluemail superhuman gmx mail"
    " mobile t~mobile verizon smartphone phone tablet device app mobilgerät gerät mobiltelefon"
    " appareil móvil celular"
)
_DEVICE = rf"{_PRODUCT}(?: (?:{_PRODUCT}|LINK|for|on|pro|[a-z]?\d\d?[a-z]?)){{0,4}}"
_SCANNER = any_of("avast avg eset~nod32 kaspersky norton mcafee sophos bitdefender mimecast")
# These are compared in lower case and without punctuation. LINK is a link to one of the vendors.
_KNOWN_WORDINGS = (
    f"sent (?:from|with|via) (?:my |the all new )?{_DEVICE}(?: an at t \\w+ smartphone)?",
    "sent with proton mail (?:LINK )?secure email|yahoo mail search organi[sz]e conquer",
    f"(?:get|obtenir|télécharger|obtener|obter) outlook (?:for|pour|para) {_DEVICE}",
    f"outlook für {_DEVICE} (?:beziehen|herunterladen)|gesendet von {_DEVICE}(?: für {_DEVICE})?",
    f"(?:diese nachricht wurde )?von meinem {_DEVICE}(?: mit {_DEVICE})? gesendet",
    f"(?:envoyé (?:de|depuis) mon|enviado (?:desde mi|do meu)|inviato da|wysłane z) {_DEVICE}",
    f"(?:verstuurd vanaf mijn|skickat från min|sendt fra min|отправлено с) {_DEVICE}",
    f"{_DEVICE}から送信|发自我的{_DEVICE}|나의 {_DEVICE}에서 보냄",
    "this message has been scanned for viruses and dangerous content by mailscanner and is"
    " believed to be clean",
    f"this email has been checked for viruses by {_SCANNER} antivirus software",
    f"diese e mail wurde von {_SCANNER} antivirus software auf viren geprüft",
    "(?:virus free|virenfrei|sans virus) LINK|ANCHOR",
    "this email has been scanned by the symantec email security cloud service for more"
    " information please visit LINK",
    "(?:caution |warning )?this e ?mail originated from outside (?:of )?(?:the|our|your)"
    " organi[sz]ation",
    "do not click (?:on )?links or open attachments unless you recogni[sz]e the sender and know"
    " the content is safe",
    "(?:caution |warning )?external (?:e ?mail|sender)",
    "you don t often get email from ADDRESS learn why this is important(?: at)?",
    "\\w+ mailing list ADDRESS (?:https? (?:\\w+ ){1,6}listinfo \\w+|to unsubscribe send an email"
    " to ADDRESS)",
    "this email and any files transmitted with it are confidential and intended solely for the use"
    " of the individual or entity to whom they are addressed",
    "if you have received this email in error please notify the (?:sender|system manager)",
)
_KNOWN = re.compile(f"(?:(?:{'|'.join(_KNOWN_WORDINGS)})(?: LINK)* )+")
_VENDORS_LINK = re.compile(
    r"(?:https?://|www\.)(?:\w++\.){0,2}(?:aka\.ms|proton\.me|mail\.onelink\.me"
    r"|(?:avast|avg|symanteccloud|yahoo|go\.microsoft)\.com)\b[^\s<>()]*+"
)
_ANCHOR = re.compile(r"<(?:#[\w-]++|https?://www\.av\w++\.com/(?:sig-)?email[^\s<>]*+)>")
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]++@[\w.-]++")
_WORD = re.compile(r"[^\W_]+")

_NOTICE_OPENING = re.compile(
    r"[\W_]*+"
    + any_of(
        "this~(?:e-?mail|message|communication|transmission) the~(?:information|content) confiden"
        " disclaimer notice important legal privileged if~you~(?:are~not|have~received) caution"
        " warning attention external scanned no~virus you~received~this achtung diese~ der~inhalt"
        " ce~(?:message|courriel|mail) est[ea]~ aviso la~informaci quest[oa]~ le~informazioni"
        " dit~(?:bericht|e-mail) de~informatie"
    ),
    re.IGNORECASE,
)
_NOTICE_TERM = re.compile(
    any_of(
        "confiden privileg intended~(?:recipient|solely|only) addressee in~error prohibited"
        " unauthori[sz]ed the~sender attachments virus malware scanned liability extern phishing"
        " outside~(?:of~)?\\w+~organi subscribed unsubscribe vertraulich irrtümlich absender"
        " adressat nicht~gestattet destinat par~erreur interdit por~error prohibid riservat"
        f" per~errore vertrouwelijk geadresseerde {_SCANNER}"
    )
)

_TAG_WORD = any_of(
    "ext extern(?:al|e|o|a|t)? esterno ulkoinen zewnętrzn[ay] внешн\\w\\w outside"
    " 外部(?:邮件|メール)? spam junk bulk phish(?:ing)? suspicious caution warning unverified"
    " untrusted scanned newsletter marketing"
)
_TAG_FILLER = any_of(
    "e-?mail mail message sender source origin possible probable probably potential suspect(?:ed)?"
    " likely maybe use with from high medium low score nachricht absender courriel correo"
)
_TAG_TEXT = (
    rf"(?:[\s!*:-]*+{_TAG_FILLER}\b){{0,3}}[\s!*:-]*+{_TAG_WORD}\b"
    rf"(?:[\s!*:,-]*+(?:{_TAG_WORD}|{_TAG_FILLER})\b){{0,4}}[\s\d!?:=.%/-]*+\**+"
)
_SUBJECT_TAG = re.compile(
    rf"^((?:{patterns.REPLY_PREFIX} ?){{0,5}})(?:[\[({{<【]{_TAG_TEXT}[\])}}>】]:?"
    rf"|[*+#]++{_TAG_TEXT}[+#]*+|(?:ext|extern(?:al|e|o)?|spam)(?: e-?mail| sender)?(?: ?:| - )) *"
    rf"|\[{_TAG_TEXT}\]$",
    re.IGNORECASE,
)
_BODY_TAG = re.compile(rf"\A\s*+\[{_TAG_TEXT}\]:? *+", re.IGNORECASE)


def without_gateway_tags(subject: str) -> str:
    """Without "[EXTERNAL]", "***SPAM***" and their like. Other words in brackets stay."""
    while _SUBJECT_TAG.search(subject):
        subject = _SUBJECT_TAG.sub(r"\1", subject)
    return subject.strip()


def without_leading_tag(text: str) -> str:
    return _BODY_TAG.sub("", text)


def added_lines(lines: Sequence[str]) -> Iterator[tuple[int, Shape]]:
    """The number of each added line, with `signature` if its wording is known, or else `notice`."""
    wordings = [line and _wording(line) for line in lines]
    index = 0
    while index < len(lines):
        shape: Shape = "signature"
        # A wrapped sentence of the writer's may go on with "sent from my phone".
        line = lines[index]
        may_begin = line and (not line[0].islower() or line.startswith("iP"))
        length = _known_length(wordings[index : index + _MAX_LINES]) if may_begin else 0
        if may_begin and not length:
            shape, length = "notice", _notice_length(lines[index : index + _MAX_LINES])
        yield from ((number, shape) for number in range(index, index + length))
        index += length or 1


def _wording(line: str) -> str:
    """The line in the form of the known wordings, with a space after each word."""
    if len(line) > patterns.LONGEST_LINE:
        return ""
    text = _ADDRESS.sub(" ADDRESS ", _ANCHOR.sub(" ANCHOR ", line.lower()))
    return "".join(f"{word} " for word in _WORD.findall(_VENDORS_LINK.sub(" LINK ", text)))


def _known_length(wordings: Sequence[str]) -> int:
    """How many of the first lines consist of known wordings and nothing else."""
    texts = enumerate(accumulate(takewhile(bool, wordings)), 1)
    return max((count for count, text in texts if _KNOWN.fullmatch(text)), default=0)


def _notice_length(paragraph: Sequence[str]) -> int:
    """How many of the first lines read like a legal notice or a scanner's banner."""
    if not _NOTICE_OPENING.match(paragraph[0]):
        return 0
    length = 1
    for line in paragraph[1:]:
        is_wrapped = len(line) >= _MIN_WRAPPED_LENGTH or line.endswith(".")
        if patterns.TEXT_COMMAND.match(line) or not (is_wrapped or _NOTICE_TERM.search(line)):
            break
        length += 1
    text = " ".join(line[: patterns.LONGEST_LINE] for line in paragraph[:length]).lower()
    return length if len(set(_NOTICE_TERM.findall(text[:600]))) >= 2 else 0
