"""Replies as mail programs write them.

`STYLES[name](original, typed, sender)` gives the bytes of a reply to one of our mails.
"""

import re
import textwrap
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from html import escape

from selectolax.lexbor import LexborHTMLParser

STYLES = {}
RULE = "_" * 32


class Answered:
    """The parts of the original that mail programs copy."""

    def __init__(self, original):
        self.name, self.address = parseaddr(str(original["From"]))
        self.author = f"{self.name or self.address} <{self.address}>"
        self.to, self.subject = str(original["To"]), str(original["Subject"])
        self.text = original.get_body(("plain",)).get_content().replace("\r\n", "\n").rstrip()
        html = original.get_body(("html",))
        if html is None:
            self.html = with_breaks(self.text)
        else:
            self.html = re.sub(r"(?is)\A.*<body[^>]*>|</body>.*", "", html.get_content(), count=2)

    def header_block(self, labels="From|Sent|To|Subject", date="Friday, December 25, 2026 9:41 AM"):
        values = (self.author, date, self.to, self.subject)
        return "\n".join(f"{k}: {v}" for k, v in zip(labels.split("|"), values, strict=True))

    def on_wrote(self):
        return f"On Fri, Dec 25, 2026 at 9:41\u202fAM {self.author} wrote:"

    def converted(self, links=False):
        """The text that a mail program makes of our HTML."""
        html = re.sub(
            r"(?i)<br\b[^>]*>|</(?:p|div|tr|li|h\d|table|pre)>", "\ue000\\g<0>", self.html
        )
        page = LexborHTMLParser(re.sub(r"(?i)</(?:td|th)>", r" \g<0>", html))
        page.strip_tags(["style", "head"])
        for link in page.css("a[href]") if links else ():
            link.insert_after(f"<{link.attributes['href']}>")
        lines = page.body.text().split("\ue000")
        return "\n".join(" ".join(line.split()) for line in lines).strip()


def wrapped(text, width):
    lines = text.split("\n")
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in lines)


def refilled(text, width):
    return "\n\n".join(textwrap.fill(paragraph, width) for paragraph in text.split("\n\n"))


def marked(text, mark="> "):
    return "\n".join(f"{mark}{line}".rstrip() for line in text.split("\n"))


def with_breaks(text):
    return escape(text).replace("\n", "<br>")


def in_blocks(text, opening="<div>", closing="</div>"):
    return "".join(f"{opening}{escape(line) or '<br>'}{closing}" for line in text.split("\n"))


def flowed(text, mark=""):
    pieces = (
        textwrap.wrap(line, 70, break_on_hyphens=False, break_long_words=False) or [""]
        for line in text.split("\n")
    )
    return "\n".join(" \n".join(mark + piece for piece in line) for line in pieces)


def envelope(original, sender):
    reply = EmailMessage(policy=SMTP.clone(max_line_length=998))
    reply["From"] = sender
    reply["To"] = str(original["Reply-To"] or original["From"])
    reply["Subject"] = "Re: " + str(original["Subject"]).removeprefix("Re: ")
    reply["Date"] = formatdate()
    reply["Message-ID"] = make_msgid(domain="client.test")
    reply["In-Reply-To"] = parent = str(original["Message-ID"]).strip()
    reply["References"] = " ".join([*str(original["References"] or "").split(), parent])
    return reply


def style(*, charset="utf-8", cte="quoted-printable", params=None, finish=None):
    """Register a function that gives the plain and HTML bodies, of which one may be None."""

    def register(bodies):
        def reply_to(original, typed, sender):
            plain, html = bodies(Answered(original), typed)
            reply = envelope(original, sender)
            fits = all(
                text.encode(charset, "ignore").decode(charset) == text
                for text in (plain or "", html or "")
            )
            coding = {"charset": charset if fits else "utf-8", "cte": cte}
            if plain is None:
                reply.set_content(html, subtype="html", **coding)
            else:
                reply.set_content(plain, params=params, **coding)
                if html is not None:
                    reply.add_alternative(html, subtype="html", **coding)
            if finish:
                finish(reply)
            return reply.as_bytes()

        STYLES[bodies.__name__.replace("_", "-")] = reply_to
        return bodies

    return register


@style()
def gmail(mail, typed):
    quote = marked(wrapped(mail.converted(links=True), 74))
    return (
        f"{typed}\n\n{wrapped(mail.on_wrote(), 60)}\n\n{quote}",
        f'<div dir="ltr">{with_breaks(typed)}</div><br><div class="gmail_quote">'
        f'<div dir="ltr" class="gmail_attr">{escape(mail.on_wrote())}<br></div>'
        f'<blockquote class="gmail_quote">{mail.html}</blockquote></div>',
    )


@style(cte="base64")
def gmail_html_only(mail, typed):
    return None, gmail(mail, typed)[1]


@style()
def gmail_typed_inside_the_quote_box(mail, typed):
    return None, (
        f'<div class="gmail_quote">{escape(mail.on_wrote())}<br>'
        f'<blockquote class="gmail_quote">{mail.html}</blockquote>{in_blocks(typed)}</div>'
    )


@style(charset="iso-2022-jp", cte="base64")
def gmail_japanese(mail, typed):
    return f"{typed}\n\n2026年12月25日(金) 9:41 {mail.author}:\n\n{marked(mail.text)}", None


@style()
def iphone(mail, typed):
    quote = marked(f"On Dec 25, 2026, at 09:41, {mail.author} wrote:\n\n\ufeff{mail.converted()}")
    return f"{typed}\n\nSent from my iPhone\n\n{quote}", None


@style()
def iphone_html_only(mail, typed):
    return None, (
        f'<html><body dir="auto">{with_breaks(typed)}<br><br><div dir="ltr">Envoyé de mon iPhone'
        f'</div><div dir="ltr"><br><blockquote type="cite">Le 25 déc. 2026 à 09:41, '
        f"{escape(mail.author)} a écrit\xa0:<br><br></blockquote></div>"
        f'<blockquote type="cite"><div dir="ltr">\ufeff{mail.html}</div></blockquote></body></html>'
    )


def add_photo(reply):
    reply.add_attachment(bytes(range(256)) * 40, "image", "jpeg", filename="IMG_0001.jpg")


@style(finish=add_photo)
def iphone_with_photo(mail, typed):
    return iphone(mail, typed)


@style(charset="windows-1252")
def outlook(mail, typed):
    lines = in_blocks(typed, '<p class="MsoNormal">', "<o:p></o:p></p>")
    return (
        f"{typed}\n\n{mail.header_block()}\n\n{mail.converted(links=True)}",
        f'<div class="WordSection1">{lines}<div style="border:none;border-top:solid #E1E1E1 1pt">'
        f'<p class="MsoNormal">{with_breaks(mail.header_block())}</p></div>{mail.html}</div>',
    )


@style()
def outlook_html_only(mail, typed):
    return None, outlook(mail, typed)[1]


@style(charset="iso-8859-1")
def outlook_german_plain(mail, typed):
    block = mail.header_block("Von|Gesendet|An|Betreff", "Freitag, 25. Dezember 2026 09:41")
    return (
        f"{typed}\n\n-----Ursprüngliche Nachricht-----\n{block}\n\n{wrapped(mail.text, 76)}",
        None,
    )


@style(cte="base64")
def outlook_web_greek(mail, typed):
    block = mail.header_block("Από|Στάλθηκε|Προς|Θέμα", "Παρασκευή, 25 Δεκεμβρίου 2026 9:41 πμ")
    return f"{typed}\n{RULE}\n{block}\n\n{mail.converted(links=True)}", None


@style()
def outlook_mobile(mail, typed):
    footer = "Get Outlook for iOS<https://aka.ms/o0ukef>"
    return f"{typed}\n\n{footer}\n{RULE}\n{mail.header_block()}\n\n{mail.converted()}", None


@style(cte="8bit", params={"format": "flowed"})
def thunderbird(mail, typed):
    opener = f"On 25/12/2026 09:41, {mail.name or mail.address} wrote:"
    return f"{opener}\n{flowed(mail.text, '> ')}\n\n{flowed(typed)}\n\n-- \nA. Player", None


@style()
def yahoo(mail, typed):
    opener = f"On Friday, December 25, 2026 at 09:41:07 AM GMT, {mail.author} wrote:"
    run_together = typed.replace("\n", "")
    return (
        f" {run_together}\n    {opener}  \n \n {mail.converted()}",
        f'{in_blocks(typed)}<div id="yahoo_quoted_81" class="yahoo_quoted">'
        f"<div>{escape(opener)}</div><div><br></div><div>{mail.html}</div></div>",
    )


@style()
def zimbra(mail, typed):
    block = mail.header_block("De|Envoyé|À|Objet", "Vendredi 25 Décembre 2026 09:41:07")
    return None, (
        f'<div>{in_blocks(typed)}<hr id="zwchr" data-marker="__DIVIDER__">'
        f'<div data-marker="__HEADERS__">{with_breaks(block)}<br></div>'
        f'<div data-marker="__QUOTED_TEXT__">{mail.html}</div></div>'
    )


@style(cte="base64")
def proton(mail, typed):
    opener = f"On Friday, December 25th, 2026 at 9:41 AM, {mail.author} wrote:"
    return (
        f"{typed}\n\nSent with [Proton Mail](https://proton.me/) secure email.\n\n"
        f"------- Original Message -------\n{opener}\n\n{marked(mail.converted())}"
    ), None


@style(cte="base64")
def samsung(mail, typed):
    block = mail.header_block("From|Date|To|Subject", "25/12/2026 09:41 (GMT+00:00)")
    rule = "-------- Original message --------"
    return (
        f"{typed}Sent from my Galaxy".replace("\n", "")
        + f"\n{rule}{block} {mail.converted()}".replace("\n", " "),
        f'{in_blocks(typed)}<div id="composer_signature"><div>Sent from my Galaxy</div></div>'
        f"<div>{rule}</div>{in_blocks(block)}<div><br></div>{mail.html}",
    )


@style()
def k9(mail, typed):
    opener = f"Am 25. Dezember 2026 09:41:07 MEZ schrieb {mail.author}:"
    footer = "-- \nDiese Nachricht wurde von meinem Android-Gerät mit K-9 Mail gesendet."
    return f"{typed}\n\n{opener}\n{marked(wrapped(mail.text, 72), '>')}\n\n{footer}", None


def sign(reply):
    reply.add_attachment(b"not checked", "application", "pgp-signature")
    reply.set_type("multipart/signed")


@style(cte="8bit", finish=sign)
def mutt_between_the_quotes(mail, typed):
    lines = marked(mail.text).split("\n")
    above, below = "\n".join(lines[: len(lines) // 2]), "\n".join(lines[len(lines) // 2 :])
    opener = f"On Fri, Dec 25, 2026 at 09:41:07AM +0000, {mail.name or mail.address} wrote:"
    return f"{opener}\n{above}\n\n{typed}\n\n{below}", None


@style()
def wrapped_after_marking(mail, typed):
    return f"{typed}\n\n{mail.on_wrote()}\n{wrapped(marked(mail.text), 40)}", None


@style()
def one_div(mail, typed):
    return None, f"<div>{with_breaks(typed)} {escape(mail.on_wrote())} {mail.html}</div>"


# Structure shows nothing in the styles named "bare": only memory can tell what was typed.
@style()
def bare_above(mail, typed):
    return f"{typed}\n{mail.text}", None


@style()
def bare_below(mail, typed):
    return f"{wrapped(mail.text, 50)}\n{typed}", None


@style()
def bare_narrow(mail, typed):
    return f"{typed}\n\n{wrapped(mail.text, 14)}", None


@style()
def bare_refilled(mail, typed):
    return f"{typed}\n\n{refilled(mail.text.replace('| ', ''), 33)}", None


@style()
def bare_converted(mail, typed):
    return f"{typed}\n\n{wrapped(mail.converted(links=True), 72)}", None


@style()
def bare_html(mail, typed):
    return None, f"{in_blocks(typed)}<div>{mail.html}</div>"
