"""Whether DNS holds what `pbem init` asked the operator to publish."""

import re
from collections.abc import Iterator

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.operate.finding import Finding, failed, ok, skipped, warning
from pbem.operate.setup import dns_records
from pbem.wiring import accounts

_TIMEOUT = 5.0


def look_up(name: str, kind: str) -> list[str]:
    """The records of a name and type, as text."""
    from dns import exception, resolver  # it is slow to load, and most sites have no key

    try:
        if kind == "PTR":
            answer = resolver.resolve_address(name, lifetime=_TIMEOUT)
        else:
            answer = resolver.resolve(f"{name}.", kind, lifetime=_TIMEOUT)
    except (resolver.NXDOMAIN, resolver.NoAnswer):
        return []
    except exception.DNSException as error:
        raise OperatorError(f"DNS gives no answer about {name} ({type(error).__name__})") from None
    if kind == "TXT":
        return [b"".join(record.strings).decode(errors="replace") for record in answer]
    return [record.to_text().split()[-1].removesuffix(".").lower() for record in answer]


def check_records(settings: Settings) -> Iterator[Finding]:
    if not (signer := accounts.signer(settings)):
        yield skipped("dkim_key_file is not set, so the records are your provider's business")
        return
    domain = signer.domain
    own_server = bool(settings.listen and settings.smtp_url and settings.smtp_url.loopback)
    mx, spf, dkim, dmarc = dns_records(signer, f"mail.{domain}")
    if not (hosts := list(filter(None, look_up(domain, "MX")))):
        yield failed(f"{domain} has no MX record", f"Name your mail server, as in: {mx}")
    for host in hosts:
        if addresses := look_up(host, "A") + look_up(host, "AAAA"):
            yield ok(f"MX is {host}, at {', '.join(addresses)}")
        else:
            yield failed(f"MX is {host}, which has no address", f"Give {host} an A record.")
        for address in addresses:
            if own_server and host not in look_up(address, "PTR"):
                yield warning(
                    f"reverse DNS of {address} is not {host}, so large providers may refuse mail",
                    f"Set it to {host} in the control panel of whoever rents you the machine.",
                )
    yield _check_policy("SPF", domain, "v=spf1", spf)
    published = [_key_in(text) for text in look_up(signer.record_name, "TXT")]
    if _key_in(signer.record_value) in published:
        yield ok(f"DKIM at {signer.record_name} matches dkim_key_file")
    else:
        problem = "holds another key than dkim_key_file" if published else "is missing"
        yield failed(f"DKIM at {signer.record_name} {problem}", f"Publish: {dkim}")
    labels = domain.split(".")
    names = [f"_dmarc.{'.'.join(labels[cut:])}" for cut in range(max(len(labels) - 1, 1))]
    # A subdomain comes under its parent's policy.
    name = next((each for each in names if _policies(each, "v=dmarc1")), names[0])
    yield _check_policy("DMARC", name, "v=dmarc1", dmarc)


def _check_policy(title: str, name: str, tag: str, record: str) -> Finding:
    match _policies(name, tag):
        case []:
            return failed(f"{title} at {name} is missing", f"Publish: {record}")
        case [policy]:
            return ok(f"{title} at {name} is {policy!r}")
        case _:
            return failed(f"{name} has several {title} records, so none counts", "Merge them.")


def _policies(name: str, tag: str) -> list[str]:
    return [text for text in look_up(name, "TXT") if text.lower().startswith(tag)]


def _key_in(record: str) -> str | None:
    found = re.search(r"(?:^|;)p=([^;]*)", "".join(record.split()))
    return found[1] if found else None
