"""What the lines that mail programs write look like.

Detection rests on form: dates, clock times, addresses, labels and colons. The lists of words only
add evidence, so a language that is missing from them is still read.
"""

import re

LONGEST_LINE = 400
"""No line that a mail program writes by itself is longer."""


def any_of(words: str) -> str:
    """A pattern for one of the words, in which "~" stands for a space."""
    return "(?:" + "|".join(words.split()).replace("~", " ") + ")"


QUOTE_MARK = re.compile(
    r"\s*+(?:[>＞](?![:;]-?[()]|_<|>> .{9,200} >>>$)|[A-Z][A-Za-z]{0,15}>(?: |$))"
)
SIGNATURE_MARK = re.compile(r"\s*+(?:-- |([*_]{1,2})-- \1)\s*+")
SIGNATURE_END = "\ue000"
"""A line of this private character stands where a signature's box ends in HTML."""
EXTRA = "\ufdd0"
"""In text made from HTML, this non-character puts a `PICTURE` or a link's target after a line."""
PICTURE = "(a picture)"
BARE_DASHES = re.compile(r"\s*+(?:--|—|–|__|\*--\*)\s*+")
"""Starts a signature whose space was lost, or only separates two things that were typed."""
RULE = re.compile(r"[-_=*~+#—–─━ᐧ ]{3,}|ᐧ")
TITLED_RULE = re.compile(r"[* ]*+[-_=—–‐]{2,}+ ?+(\w.{1,200}?) ?[-_=—–‐]{2,}+[* ]*+")
INTRODUCES = re.compile(r"[:：][-* ]*+$|^[-* ]{2,}+\w.*--[* ]*+$")
"""A line that ends in a colon, or stands between dashes."""
FIELD = re.compile(
    r"\*{0,2}([^\W\d_][^\s:：*]{0,19}(?: {1,4}[^\s:：*]{1,12}){0,2}) ?\*{0,2}[:：](?!//)(.*)"
)

ADDRESS = re.compile(r"[\w.+=-]@[\w-]++\.\w")
CLOCK = re.compile(r"(?<![\d.:])\d\d?(?:[:h]|\.(?=\d\d(?![.\d])))\d\d(?!\d)")
DATE = re.compile(r"(?<!\d)(?:(?:19|20|25|14|٢٠|۲۰|۱۴)\d\d|\d\d?([./-])\d\d?\1\d\d)(?!\d)")
TIMESTAMP_FIRST = re.compile(r"\d{4}-\d\d-\d\d \d\d?:\d\d (?:GMT|UTC)[+-]\d\d?:\d\d [^<]++$")
WROTE = re.compile(
    r"\b"
    + any_of(
        "wrote writes quoting schrieb écrit escribió escreveu scritto schreef geschreven skrev"
        " skreiv skrifaði kirjoitti kirjutas napisał napisała pisze napsal napísal írta scris yazdı"
        " escriure написал написала написав пишет пише написа έγραψε כתב كتب نوشت menulis viết rašė"
    )
    + r"\b|写道|寫道|작성|書きました|のメッセージ|のメール|เขียนว่า|लिखा",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"\b(?:I|you|we|he|she|they|it|as|what)\b", re.IGNORECASE)
MESSAGE = re.compile(
    "mess|mail|mens|nachricht|bericht|medd|meld|besked|viesti|wiadomo|zpráva|üzenet|сообщ|[^\0-\u2e7f]",
    re.IGNORECASE,
)
FORWARD = re.compile(
    any_of(
        "forward weitergeleitet doorgestuurd transféré réexpédié reenviado encaminhad inoltrat"
        " vidarebefordra videresend välitetty przekazan přeposlan továbbított пересыла переслан"
        " 转发 轉寄 転送 전달"
    ),
    re.IGNORECASE,
)
OTHER_MAIL = re.compile(
    f"{FORWARD.pattern}|origin|oryginal|reply message|ursprüng|oorspronk|ursprunglig|oprindelig"
    "|opprinnelig|alkuperäi|původní|eredeti|исходное|原始|原文|元のメッセージ|원본",
    re.IGNORECASE,
)
FORWARD_SUBJECT = re.compile(
    r"(?:fwd?|wg|tr|rv|enc|doorst|转发|轉寄|転送|전달) ?[:：]", re.IGNORECASE
)
REPLY_PREFIX = (
    r"(?:re|aw|sv|vs|antw|odp|res|rif|r|ynt|vá|fwd?|wg|tr|rv|enc|отв|ответ"
    r"|απ|回复|回覆|答复|转发|返信|답장|회신) ?(?:\[\d+\])?[:：]"
)
HEADER_LABEL = re.compile(
    any_of(
        "from von de da van från fra frá od от від lähettäjä feladó kimden από מאת من 发件人 寄件者"
        " 差出人 보낸~사람 subject betreff objet asunto assunto oggetto onderwerp ämne emne aihe"
        " temat předmět тема 主题 主旨 件名 제목"
    ),
    re.IGNORECASE,
)

TEXT_COMMAND = re.compile(
    r"[-*•\s]*+(?:tell|say|offer|edit|aside|press|broadcast|admin)\b(?![-'])", re.IGNORECASE
)
"""Commands that take text, which may look like anything."""
COMMAND = re.compile(
    r"[-*•\s]*+(?:(?!PBEM)[A-Z]{3,}+(?: |$)(?!<)"
    r"|(?i:new|invite|uninvite|away|set|join|deal|check)\b)"
)
"""Commands whose dates and addresses are no sign of a mail program."""
CAPITAL_VERB = re.compile(r"[-*•\s]*+([A-Z]{3,}+)(?=[\s:.!*]|$)")
"""How a command in capitals begins. So does the name of many a firm."""

GLUED_HEADER = re.compile(
    r"(?P<rule>(?<!-)-{5,20}+ ?\w[^-\n]{3,40}+-{5,20}+(?=\w{1,20} ?:))"
    r"|(?:On|Am|Le|El|Il|Op|Em|Den|På|Dne|W dniu) "
    r"(?>(?:[^\W\d]{2,12}\.?,? ){0,3}\d[^<>\n]{3,40}?\d[:.]\d\d).{1,150}?:(?=\s|$)"
)
"""The start of a quote, which a mail program may have run into the line that was typed."""
SENTENCE = re.compile(r"[^\W\d]{2}[!?](?: |$)|[^\W\d]{5}\.(?! ?\d)(?: |$)|\bI\b")
"""What shows that a line beside a quote's header was typed by a person."""
