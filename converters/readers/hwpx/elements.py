"""Elements by local name: OWPML has been published under several namespaces."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final

from munseo.converters.containers.xml import Element


def _local_name(tag: object) -> str:
    """Comments and processing instructions have a function for a tag, and no name."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


local_name: Final[Callable[[Any], str]] = lru_cache(maxsize=1024)(_local_name)


@lru_cache(maxsize=4096)
def integer(value: str | None) -> int:
    """An id or a count; -1 if it is missing or no such number."""
    try:
        return int(value or "")
    except ValueError:
        return -1


def child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren("{*}" + name), None)


def child_text(element: Element, name: str) -> str:
    found = child(element, name)
    return "" if found is None else "".join(found.itertext())


def number(element: Element, attribute: str, default: int = 0) -> int:
    value = integer(element.get(attribute))
    return default if value < 0 else value


def flag(element: Element, attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")
