"""Who is answered: a browser that has the token, and only for the page's own requests."""

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, token: str) -> None:
    # A site can point its own name at 127.0.0.1, and its requests then carry that name as their host.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), token.encode())

    @app.before_request
    def admit() -> None:
        if request.headers.get("Origin", origin := request.host_url.rstrip("/")) != origin:
            abort(403, "Other sites cannot use this page.")
        # The link may be followed from another site, such as a notebook.
        if request.method == "GET" and is_token(request.args.get("token")):
            return
        if not is_token(request.cookies.get(_cookie())):
            abort(403, "Open the whole address that `curate browse` printed. It is new at each start.")
        if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403, "Other sites cannot use this page.")

    @app.after_request
    def finish(response: Response) -> Response:
        if response.status_code < 400 and is_token(request.args.get("token")):
            response.set_cookie(_cookie(), token, httponly=True, samesite="Strict")
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _cookie() -> str:
    """Browsers share a host's cookies among its ports, and two workspaces can be open at once."""
    return f"curate-{request.environ['SERVER_PORT']}"
