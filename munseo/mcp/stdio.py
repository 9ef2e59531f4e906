"""MCP over standard input and output."""

import asyncio
import os
import signal

from mcp.server.stdio import stdio_server

from munseo.desk import Desk
from munseo.mcp.server import mcp_server
from munseo.waiting import LongPolls


def serve_stdio(desk: Desk) -> None:
    """Until the host closes standard input. Meanwhile the SDK sends any stray output to standard error."""
    asyncio.run(_serve(desk))


async def _serve(desk: Desk) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, _stop, desk, number)
    server = mcp_server(desk, LongPolls(desk.queue))
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _stop(desk: Desk, number: int) -> None:
    desk.close(wait=False)
    os._exit(128 + number)  # an orderly exit would wait for the thread that is blocked on standard input
