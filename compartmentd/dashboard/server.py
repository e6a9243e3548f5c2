"""The page's files, and the reading operations that it may pass to the daemon."""

import threading
from contextlib import suppress
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from compartmentd.client.compartment import Compartment
from compartmentd.client.options import Options
from compartmentd.dashboard.entrance import Entrance
from compartmentd.display import revealed
from compartmentd.errors import CompartmentError
from compartmentd.protocol.operations.checks import GetAuditLog
from compartmentd.protocol.operations.control import GetStatus
from compartmentd.protocol.operations.memories import ListExpiring
from compartmentd.protocol.operations.overview import Browse, FindEntities, GetGraph, GetOverview, GetStory
from compartmentd.protocol.operations.relations import ListRelations
from compartmentd.protocol.operations.search import SearchMemories

# None of these writes, or returns a secret's value.
READS = frozenset(
    each.declared.name
    for each in (
        GetStatus,
        GetOverview,
        Browse,
        SearchMemories,
        GetStory,
        GetGraph,
        FindEntities,
        ListRelations,
        ListExpiring,
        GetAuditLog,
    )
)
PATIENCE_SECONDS = 20
STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
REFUSAL = "Refused. A dashboard's address works once, typed or pasted: run `compartment dash` for a new one.\n"


def serve(entrance: Entrance, options: Options) -> None:
    """Until the process is interrupted."""
    threading.Thread(target=_start_daemon, args=(options,), daemon=True).start()
    config = uvicorn.Config(
        _guarded(entrance, _site(entrance.session, options)),
        log_level="error",
        access_log=False,  # a request's line holds the session and the query
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([entrance.listener])


def _start_daemon(options: Options) -> None:
    """Once, for a vault that unlocks at start. The page never does, or it would undo `compartment stop`."""
    with (
        suppress(CompartmentError),
        Compartment.of(options, owner=True) as client,
    ):  # the page shows the state, whatever it is
        client.status()


def _site(session: str, options: Options) -> ASGIApp:
    def read(request: Request) -> Response:
        operation = request.path_params["operation"]
        if operation not in READS or "passphrase" in request.query_params:  # `audit_log` would open a locked vault
            return PlainTextResponse("The dashboard only reads.\n", 403)
        try:
            with Compartment.of(options, owner=True, projects="all", start=False, timeout=PATIENCE_SECONDS) as client:
                reply = {"result": client.request(operation, dict(request.query_params))}
        except CompartmentError as error:
            reply = {"error": error.to_wire()}
        return Response(revealed(msgspec.json.encode(reply).decode()), media_type="application/json")

    # Read once: the page asks for some thirty at its start, and none then waits for a thread or the disk.
    files = {str(path.relative_to(STATIC)): path.read_bytes() for path in STATIC.rglob("*.*")}

    async def file(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in files:
            return PlainTextResponse("There is no such file.\n", 404)
        return Response(files[name], media_type=TYPES.get(Path(name).suffix, "text/plain"))

    return Starlette(routes=[Route(f"/{session}/api/{{operation}}", read), Route(f"/{session}/{{name:path}}", file)])


def _guarded(entrance: Entrance, site: ASGIApp) -> ASGIApp:
    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer: ASGIApp = PlainTextResponse(REFUSAL, 403)
        if entrance.is_plain(scope["method"], Headers(scope=scope)):
            if entrance.in_session(scope["path"]):
                answer = site
            elif entrance.spend(scope["path"]):
                answer = RedirectResponse(f"/{entrance.session}/", 303)
        await answer(scope, receive, send_with_headers)

    return application
