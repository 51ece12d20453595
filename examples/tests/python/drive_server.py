"""Drives workspace-server with the official Python client.

It covers both protocol eras over stdio and HTTP. Usage: drive_server.py PATH_TO_BINARY
"""

import asyncio
import signal
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

# The client's mode, and the version that it has to end up with.
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
TOKENS = {"alice": "alice-0123456789abcdef", "bob": "bob-0123456789abcdef"}


async def call(client, tool, meta=None, **arguments):
    """Gives the structured result, which the client checks against its schema, or the text."""
    result = await client.call_tool(tool, arguments, meta=meta)
    assert not result.is_error, (tool, arguments, result)
    return result.structured_content or result.content[0].text


async def refused(words, client, tool, meta=None, **arguments):
    result = await client.call_tool(tool, arguments, meta=meta)
    assert result.is_error, (tool, arguments, result)
    assert words in result.content[0].text, (tool, arguments, result)


async def start(client):
    return (await call(client, "session_start"))["session"]


async def todos(client, **where):
    listed = await call(client, "todo_list", **where)
    return [todo["text"] for todo in listed["todos"]]


async def check_listing(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert "unused for 24 hours" in tools["session_start"].description
    schema = tools["todo_add"].input_schema
    assert set(schema["properties"]) == {"text", "session"}, schema
    assert "todos" in tools["todo_list"].output_schema["properties"]


async def check_handles(client):
    live, ended = await start(client), await start(client)
    await call(client, "todo_add", session=live, text="mine")
    await call(client, "todo_add", session=ended, text="gone")
    await call(client, "session_end", session=ended)

    await refused("session_start", client, "todo_list")
    for session in [ended, "", None, 0, "0", True, [live], {}, "ssid_" + "1" * 32]:
        await refused("session_start", client, "todo_add", session=session, text="x")
    assert await todos(client, session=live) == ["mine"]


async def check_conversation_keys(client):
    one, two = {"openai/session": "chat-1"}, {"openai/session": "chat-2"}
    await call(client, "todo_add", meta=one, text="first")
    assert await todos(client, meta=one) == ["first"]
    assert await todos(client, meta=two) == []


async def check_files(client, root):
    reader, other = await start(client), await start(client)
    (root / "plan.md").write_text("old", encoding="utf-8")
    write = {"path": "plan.md", "text": "né"}
    assert await call(client, "read_file", session=reader, path="plan.md") == "old"
    await refused("has not read", client, "write_file", session=other, **write)
    await call(client, "write_file", session=reader, **write)
    assert (root / "plan.md").read_text(encoding="utf-8") == "né"

    (root / "plan.md").write_text("edited", encoding="utf-8")
    await refused("has changed", client, "write_file", session=reader, **write)
    await refused("outside", client, "read_file", session=reader, path="../tokens")


async def check_memory(client):
    writer, other = await start(client), await start(client)
    for scope, is_shared in [("session", False), ("user", True), ("global", True)]:
        await call(client, "memory_set", session=writer, scope=scope, key="k", value=1)
        recall = await call(client, "memory_get", session=other, scope=scope, key="k")
        assert recall["found"] == is_shared, recall


async def check_many_conversations(client):
    # Calls beyond the HTTP client's pool would only queue, at a cost that grows with the queue.
    in_flight = asyncio.Semaphore(16)

    async def limited(work):
        async with in_flight:
            return await work

    async def converse(number):
        session = await limited(start(client))
        texts = [f"{number}.{item}" for item in range(3)]
        adds = (call(client, "todo_add", session=session, text=text) for text in texts)
        await asyncio.gather(*map(limited, adds))
        assert sorted(await limited(todos(client, session=session))) == texts

    await asyncio.gather(*map(converse, range(200)))


async def check_all(client, mode, root):
    assert client.protocol_version == ERAS[mode], client.protocol_version
    await check_listing(client)
    await check_handles(client)
    await check_conversation_keys(client)
    await check_files(client, root)
    await check_memory(client)
    await check_many_conversations(client)


async def over_stdio(binary, mode, root):
    # The server logs each session that it closes.
    server = StdioServerParameters(command=binary, args=["--root", str(root)])
    with (root.parent / "log").open("w+") as log:
        async with Client(stdio_client(server, errlog=log), mode=mode) as client:
            await check_all(client, mode, root)
        log.seek(0)
        assert "closed (Shutdown) with 3 of 3 todos open" in log.read()


@asynccontextmanager
async def http_server(binary, root, *options):
    """Gives the URL. Stops the server with Ctrl-C, which has to be a clean exit."""
    arguments = ["--root", root, "--http", "127.0.0.1:0", *options]
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(binary, *arguments, stderr=pipe)
    try:
        yield (await server.stderr.readline()).decode().split()[-1]
    finally:
        server.send_signal(signal.SIGINT)
        _, log = await server.communicate()
    assert server.returncode == 0, log
    assert b"closed (Shutdown)" in log, log


@asynccontextmanager
async def http_client(url, mode, user=None):
    headers = {"Authorization": f"Bearer {TOKENS[user]}"} if user else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


async def over_http(binary, mode, root):
    async with (
        http_server(binary, root, "--tokens", root.parent / "tokens") as url,
        http_client(url, mode, "alice") as alice,
        http_client(url, mode, "bob") as bob,
    ):
        await check_all(alice, mode, root)
        await refused("unknown", bob, "todo_list", session=await start(alice))
        assert await todos(bob, meta={"openai/session": "chat-1"}) == []

    async with http_server(binary, root) as url, http_client(url, mode) as anyone:
        await check_handles(anyone)
        key = {"openai/session": "chat-1"}
        await refused("session_start", anyone, "todo_list", meta=key)


async def main(binary):
    for transport in [over_stdio, over_http]:
        for mode, version in ERAS.items():
            with tempfile.TemporaryDirectory() as scratch:
                root = Path(scratch, "root")
                root.mkdir()
                lines = [f"{user} {token}\n" for user, token in TOKENS.items()]
                Path(scratch, "tokens").write_text("".join(lines))
                await asyncio.wait_for(transport(binary, mode, root), timeout=300)
            print(f"ok: {transport.__name__}, {version}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not __debug__:
        sys.exit(f"{__doc__}Do not pass -O to Python: the checks are assertions.")
    asyncio.run(main(sys.argv[1]))
