"""What every HTTP client of curate shares: which proxy it uses, and how it waits and tries again."""

import ipaddress
import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_RETRY_AFTER

if TYPE_CHECKING:
    import httpx

RETRIES_WHEN_ASKED_TO_WAIT = 5
FIRST_WAIT_SECONDS = 1.0


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for this address. This machine is always reached directly."""
    address, proxies = urlsplit(url), getproxies()
    host = (address.hostname or "").rstrip(".")
    proxy = proxies.get(address.scheme) or proxies.get("all")
    host_and_port = f"{host}:{address.port}" if address.port else host
    if not proxy or _is_this_machine(host) or proxy_bypass(host_and_port):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def client_for(url: str, **options: Any) -> "httpx.Client":
    """A client for one server. `options` are those of `httpx.Client`."""
    import httpx

    try:
        # Given a transport, httpx no longer picks a proxy from the environment by itself.
        return httpx.Client(transport=httpx.HTTPTransport(proxy=proxy_for(url)), **options)
    except (ValueError, httpx.InvalidURL):
        # The proxy's address may hold a password, so neither it nor the error is shown.
        raise UsageError(
            "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Its address must start with "
            "http://, https://, socks5:// or socks5h://. Correct it, or unset the variable."
        ) from None


def send_with_retries(
    client: "httpx.Client",
    request: "httpx.Request",
    retries: int,
    *,
    stream: bool = False,
    is_final: Callable[["httpx.Response"], bool] = lambda _: False,
    wait: Callable[[float], bool | None] = time.sleep,
) -> "httpx.Response":
    """The last reply, or the last `httpx.TransportError`. With `stream`, the caller closes the reply.

    Server errors and time-outs are tried `retries` more times, and a refused connection once. So is a reply
    that asks for a pause, at least five times. `wait` ends the trying by returning True.
    """
    import httpx

    for attempt in count():
        backoff = FIRST_WAIT_SECONDS * 2**attempt
        try:
            reply = client.send(request, stream=stream)
        except httpx.TransportError as error:
            allowed = min(retries, 1) if isinstance(error, httpx.ConnectError) else retries
            if attempt >= allowed or wait(backoff):
                raise
            continue
        pause = pause_asked(reply.status_code, reply.headers.get("Retry-After"), attempt)
        if pause is None:
            may_retry = attempt < retries and (reply.is_server_error or reply.status_code == 408)
        else:
            may_retry = attempt < max(retries, RETRIES_WHEN_ASKED_TO_WAIT) and pause <= LONGEST_RETRY_AFTER
        if not may_retry or is_final(reply) or wait(backoff if pause is None else pause):
            break
        reply.close()
    return reply


def pause_asked(status: int, retry_after: str | None, attempt: int) -> float | None:
    """The seconds to leave the server alone after this reply, if it asks for that."""
    if status in (429, 503) and retry_after:
        with suppress(ValueError):
            if math.isfinite(seconds := float(retry_after)):
                return max(seconds, 0)
        with suppress(ValueError):
            moment = parsedate_to_datetime(retry_after)
            return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return FIRST_WAIT_SECONDS * 2.0**attempt if status == 429 else None


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
