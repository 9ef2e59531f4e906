"""Elements by local name: OWPML has been published under several namespaces."""

from functools import lru_cache

from munseo.converters.containers.xml import Element


@lru_cache(maxsize=1024)
def local_name(tag: object) -> str:
    """Comments and processing instructions have a function for a tag, and no name."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren("{*}" + name), None)


def child_text(element: Element, name: str) -> str:
    found = child(element, name)
    return "" if found is None else "".join(found.itertext())


def number(element: Element, attribute: str, default: int = 0) -> int:
    try:
        return int(element.get(attribute, ""))
    except ValueError:
        return default


def flag(element: Element, attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")
