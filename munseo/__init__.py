"""munseo reads, creates and edits documents. Names are imported on first use, so that importing it costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from munseo.converters.errors import MunseoError as MunseoError
    from munseo.document import read as read

_HOMES = {"read": "document", "MunseoError": "converters.errors"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'munseo' has no attribute {name!r}")
    return getattr(import_module(f"munseo.{_HOMES[name]}"), name)
