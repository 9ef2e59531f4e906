"""Keep Python's bytecode cache filled, which the confined parser cannot write.

Without this, an install that ships no bytecode (uv's, or a checkout) would compile every parser at every start.
"""

import os
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader

_NOTES = "uncached"


def note_uncached(scratch: str) -> None:
    """In the parser: instead of writing a module's bytecode, note its source."""
    notes = os.open(os.path.join(scratch, _NOTES), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def note(loader: SourceFileLoader, *_: object, **__: object) -> None:
        os.write(notes, os.fsencode(loader.path) + b"\n")

    SourceFileLoader.set_data = note  # type: ignore[method-assign,assignment]


def compile_noted(scratch: str) -> None:
    """In the keeper. The notes are untrusted, so only modules on the import path are compiled, and none is run."""
    with suppress(OSError), open(os.path.join(scratch, _NOTES), "rb") as notes:
        for line in notes.read(1 << 20).splitlines():
            path = os.path.normpath(os.fsdecode(line))
            if path.endswith(".py") and path.startswith(tuple(sys.path)) and os.access(os.path.dirname(path), os.W_OK):
                import py_compile

                with suppress(OSError):
                    py_compile.compile(path, quiet=2)
