"""The buttons of an HTML mail."""

from urllib.parse import parse_qs, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from tests.support.players import compose


def taps(html):
    """Each link's address, subject and body."""
    for link in LexborHTMLParser(html).css("a:not([href^=https])"):
        url = urlsplit(link.attributes["href"])
        fields = parse_qs(url.query)
        assert url.scheme == "mailto"
        yield unquote(url.path), fields["subject"][0], fields["body"][0]


def commands_on(mail):
    return [body for *_, body in taps(mail.html)]


def tap(player, command, mail=None):
    """Send what a button opens, which quotes nothing and refers to nothing. Gives the answer."""
    links = taps((mail or player.last).html)
    (address, subject), *_ = ((a, s) for a, s, body in links if body == command)
    answer = player.send(compose(player.address, command, None, subject, {"To": address}))
    assert answer.kind != "error", answer
    return answer
