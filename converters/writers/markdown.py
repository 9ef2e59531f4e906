"""Markdown."""

import re

from munseo.converters.model import Document, Heading, Table
from munseo.converters.options import WriteOptions
from munseo.converters.writers.outline import Outline
from munseo.converters.writers.text import lines, rows

_SPECIAL = re.compile(r"[\\`*_\[<|#]")


def write(document: Document, options: WriteOptions, outline: Outline | None = None) -> str:
    parts = []
    for block in (*document.blocks, *(block for note in document.notes for block in note.blocks), *document.asides):
        if isinstance(block, Table):
            grid = ["| " + " | ".join(map(_escape, row)) + " |" for row in rows(block)]
            grid.insert(1, "|" + " --- |" * block.columns)
            parts.append("\n".join(grid))
        else:
            prefix = "#" * block.level + " " if isinstance(block, Heading) else ""
            parts.append(prefix + _escape("\n".join(lines((block,)))))
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
