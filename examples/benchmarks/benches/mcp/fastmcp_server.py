"""The benchmark's counter on FastMCP. Prints its port, then serves until it is killed."""

import socket

import uvicorn
import uvloop
from fastmcp import Context, FastMCP
from fastmcp.server.dependencies import get_session
from fastmcp.server.sessions import SessionId, SessionProvider

mcp = FastMCP("counter")
mcp.add_provider(SessionProvider())


@mcp.tool
async def count(text: str, session_id: SessionId) -> str:
    """Counts by handle, for 2026-07-28."""
    session = await get_session(session_id)
    calls = await session.get("calls", 0) + 1
    await session.set("calls", calls)
    return f"{text} {calls}."


@mcp.tool
async def count_by_connection(text: str, context: Context) -> str:
    """Counts by protocol session, for 2025-11-25."""
    calls = (await context.get_state("calls") or 0) + 1
    await context.set_state("calls", calls)
    return f"{text} {calls}."


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
config = uvicorn.Config(
    mcp.http_app(), http="httptools", log_level="warning", timeout_keep_alive=3600
)
uvloop.run(uvicorn.Server(config).serve([listener]))
