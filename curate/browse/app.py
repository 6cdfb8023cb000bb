"""The Flask application. Each request opens the workspace anew, so other commands can work beside it."""

from contextlib import ExitStack

from flask import Flask, g, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from curate.browse import lists, row
from curate.browse.context import Memory
from curate.browse.guard import protect
from curate.console.wording import counted
from curate.curation.release.method import BASES
from curate.reports.html.rendering import prose, shown
from curate.schemas import reasons, stages
from curate.schemas.errors import CurateError, UsageError
from curate.store.workspace import Workspace


def create_app(workspace: Workspace, token: str) -> Flask:
    app = Flask(__package__)
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 600
    app.jinja_options = {"undefined": StrictUndefined, "finalize": shown, "trim_blocks": True}
    app.jinja_env.filters |= {"prose": prose, "explain": reasons.explain}
    app.jinja_env.globals |= {
        "counted": counted,
        "stages": stages.WORDING,
        "bases": BASES,
        "folder": workspace.root.name,
    }
    protect(app, token)
    app.register_blueprint(lists.pages)
    app.register_blueprint(row.pages)
    memory = Memory(workspace)

    @app.before_request
    def open_workspace() -> None:
        g.memory, g.opened = memory, ExitStack()
        g.workspace = g.opened.enter_context(Workspace(workspace.root))

    @app.teardown_request
    def close_workspace(_: BaseException | None) -> None:
        g.get("opened", ExitStack()).close()

    @app.errorhandler(CurateError)
    def explain(error: CurateError) -> tuple[str, int]:
        status = 400 if isinstance(error, UsageError) else 500
        return render_template("problem.html", message=str(error)), status

    @app.errorhandler(404)
    @app.errorhandler(500)
    def fail(error: HTTPException) -> tuple[str, int]:
        cause = getattr(error, "original_exception", None) or error.description
        return render_template("problem.html", message=f"{error.name}: {cause}"), error.code or 500

    return app
