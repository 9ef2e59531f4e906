"""The title, author and dates of a binary Office file."""

import io
from contextlib import suppress
from datetime import datetime
from typing import Any

import olefile

from munseo.converters.model import Metadata
from munseo.converters.source import Source

_STREAM = "\x05SummaryInformation"
_CODE_PAGE = 1
_PROPERTIES = {2: "title", 3: "subject", 4: "author", 5: "keywords", 12: "created", 13: "modified"}
_ENCODINGS = {1200: "utf-16-le", 10000: "mac-roman"}


def read_summary(source: Source) -> Metadata:
    values = {}
    # Damaged properties are no reason to refuse the text.
    with suppress(OSError, LookupError, ValueError, TypeError):
        found: dict[int, Any] = olefile.OleFileIO(io.BytesIO(source.data)).getproperties(_STREAM, convert_time=True)
        code_page = found.get(_CODE_PAGE, 1252) & 0xFFFF
        for key, name in _PROPERTIES.items():
            value = found.get(key)
            if isinstance(value, bytes):
                value = value.decode(_ENCODINGS.get(code_page, f"cp{code_page}"), "replace")
            if isinstance(value, str):
                values[name] = value.strip("\0 ")
            elif isinstance(value, datetime) and value.year > 1601:
                values[name] = f"{value.isoformat(timespec='seconds')}Z"
    return Metadata(**values)
