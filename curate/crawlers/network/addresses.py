"""The rule for where a crawl may connect."""

import ipaddress
import socket
from collections.abc import Callable, Collection, Iterable
from urllib.parse import urlsplit

from curate.crawlers import reasons
from curate.crawlers.urls import endpoint
from curate.schemas.errors import UsageError
from curate.web import proxy_for

_EMBEDS_IPV4 = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


def look_up(host: str) -> list[str]:
    try:
        return [str(address[0]) for *_, address in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        # Behind a proxy only the proxy may know the host. Without one, the connection fails by itself.
        return []


def refusal(
    url: str, named: Collection[str], resolve: Callable[[str], Iterable[str]] = look_up
) -> str | None:
    """Why the address may not be fetched. `named` holds the endpoints that the user gave."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return reasons.NOT_HTTP
    if endpoint(url) in named:
        return None
    host = parts.hostname.rstrip(".")
    if host.rpartition(".")[2] == "localhost":
        return reasons.PRIVATE_ADDRESS
    addresses = [literal] if (literal := _literal(host)) else resolve(host)
    return None if all(map(is_public, addresses)) else reasons.PRIVATE_ADDRESS


def is_public(written: str) -> bool:
    address = ipaddress.ip_address(written)
    if isinstance(address, ipaddress.IPv6Address):
        embeds = any(address in network for network in _EMBEDS_IPV4)
        inner = ipaddress.IPv4Address(address.packed[-4:]) if embeds else None
        address = inner or address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


def is_local(url: str) -> bool:
    """True for a private address that is written out, with no look-up."""
    return refusal(url, (), lambda _: ()) == reasons.PRIVATE_ADDRESS


def proxy_of(url: str) -> str | None:
    """The environment's proxy for the address. One that a crawl cannot use is refused, never passed over."""
    proxy = None if is_local(url) else proxy_for(url)
    if proxy and urlsplit(proxy).scheme not in ("http", "https"):
        raise UsageError(
            "A crawl cannot use the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY, since it speaks no SOCKS. "
            "Set HTTP_PROXY and HTTPS_PROXY to an address that starts with http://, or unset the variable."
        )
    return proxy


def _literal(host: str) -> str | None:
    try:
        # inet_aton also reads the spellings 127.1, 0x7f000001 and 2130706433.
        return str(ipaddress.ip_address(host if ":" in host else socket.inet_aton(host)))
    except (OSError, ValueError):
        return None
