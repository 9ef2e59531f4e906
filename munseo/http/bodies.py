"""Request bodies, capped while they arrive."""

from collections.abc import AsyncIterator

from starlette.requests import Request

from munseo.converters.errors import TooLarge

MAX_JSON_BYTES = 32 << 20


async def capped(request: Request, max_bytes: int, advice: str) -> AsyncIterator[bytes]:
    too_large = TooLarge(f"The request's body is over {max_bytes:,} bytes. {advice}")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    size = 0
    async for piece in request.stream():
        size += len(piece)
        if size > max_bytes:
            raise too_large
        yield piece
