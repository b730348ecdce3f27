"""Whether DNS holds what `pbem init` asked the operator to publish."""

import re
from collections.abc import Callable, Iterator

from pbem.errors import OperatorError
from pbem.mail.auth.signing import Signer
from pbem.operate.finding import Finding, failed, ok, warning
from pbem.operate.setup import dns_records

Lookup = Callable[[str, str], list[str]]
"""The records of a name and type, as text. Raises `OperatorError` if DNS gives no answer."""

_TIMEOUT = 5.0


def look_up(name: str, kind: str) -> list[str]:
    from dns import exception, resolver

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


def check_records(signer: Signer, own_server: bool, lookup: Lookup) -> Iterator[Finding]:
    """`own_server` says that this machine, and no provider, takes and sends the domain's mail."""
    domain = signer.domain
    mx, spf, dkim, dmarc = dns_records(signer, f"mail.{domain}")
    hosts = list(filter(None, lookup(domain, "MX")))
    if hosts:
        yield from _check_mail_hosts(hosts, own_server, lookup)
    else:
        yield failed(f"{domain} has no MX record", f"Name your mail server, as in: {mx}")
    yield _check_policy("SPF", domain, "v=spf1", spf, lookup)
    published = [_key_in(text) for text in lookup(signer.record_name, "TXT")]
    if _key_in(signer.record_value) in published:
        yield ok(f"DKIM at {signer.record_name} matches dkim_key_file")
    else:
        problem = "holds another key than dkim_key_file" if published else "is missing"
        yield failed(f"DKIM at {signer.record_name} {problem}", f"Publish: {dkim}")
    labels = domain.split(".")
    names = [f"_dmarc.{'.'.join(labels[cut:])}" for cut in range(max(len(labels) - 1, 1))]
    # A subdomain comes under its parent's policy.
    name = next((each for each in names if _policies(each, "v=dmarc1", lookup)), names[0])
    yield _check_policy("DMARC", name, "v=dmarc1", dmarc, lookup)


def _check_mail_hosts(hosts: list[str], own_server: bool, lookup: Lookup) -> Iterator[Finding]:
    for host in hosts:
        addresses = lookup(host, "A") + lookup(host, "AAAA")
        if addresses:
            yield ok(f"MX is {host}, at {', '.join(addresses)}")
        else:
            yield failed(f"MX is {host}, which has no address", f"Give {host} an A record.")
        for address in addresses if own_server else ():
            if host not in lookup(address, "PTR"):
                yield warning(
                    f"reverse DNS of {address} is not {host}, so large providers may refuse mail",
                    f"Set it to {host} in the control panel of whoever rents you the machine.",
                )


def _check_policy(title: str, name: str, tag: str, record: str, lookup: Lookup) -> Finding:
    match _policies(name, tag, lookup):
        case []:
            return failed(f"{title} at {name} is missing", f"Publish: {record}")
        case [policy]:
            return ok(f"{title} at {name} is {policy!r}")
        case _:
            return failed(f"{name} has several {title} records, so none counts", "Merge them.")


def _policies(name: str, tag: str, lookup: Lookup) -> list[str]:
    return [text for text in lookup(name, "TXT") if text.lower().startswith(tag)]


def _key_in(record: str) -> str | None:
    found = re.search(r"(?:^|;)p=([^;]*)", "".join(record.split()))
    return found[1] if found else None
