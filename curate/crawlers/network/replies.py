"""Naming what went wrong with a fetch."""

from scrapy import exceptions
from scrapy.http import Response

from curate.crawlers import reasons
from curate.crawlers.extraction.walls import is_challenge
from curate.crawlers.reasons import Refused


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("utf-8", "replace") if value else None


def headers_of(response: Response) -> list[tuple[str, str]]:
    return [
        (name.decode("latin-1"), value.decode("utf-8", "replace"))
        for name, values in response.headers.items()
        for value in values
    ]


def reason_for_status(response: Response) -> str | None:
    status = response.status
    if header(response, "cf-mitigated") or header(response, "x-amzn-waf-action"):
        return reasons.BOT_WALL
    if 200 <= status < 300:
        return None
    if status in (401, 403) or is_challenge(response.body):
        return reasons.BOT_WALL
    return {402: reasons.PAYWALL, 404: reasons.GONE, 410: reasons.GONE}.get(status, reasons.of_status(status))


def reason_for_error(error: BaseException | None) -> str:
    match error:
        case Refused():
            return error.reason
        case exceptions.DownloadTimeoutError() | TimeoutError():
            return reasons.TIME_OUT
        case exceptions.CannotResolveHostError():
            return reasons.NO_HOST
        case exceptions.DownloadCancelledError():
            return reasons.TOO_LARGE
        case exceptions.IgnoreRequest():
            return reasons.REDIRECT_LOOP if "redirect" in str(error) else reasons.TOO_LARGE
        case exceptions.DownloadConnectionRefusedError() if "CERTIFICATE" in str(error):
            return reasons.BAD_CERTIFICATE
    return reasons.NO_CONNECTION
