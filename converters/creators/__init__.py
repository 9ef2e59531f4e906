"""New documents. The same content always gives the same bytes, so a job can recognise its own earlier output."""

from collections.abc import Callable
from importlib import import_module
from typing import Literal, NamedTuple

from munseo.converters.creators.order import Order
from munseo.converters.errors import InvalidRequest, UnsupportedFormat
from munseo.converters.schema import Content


class Created(NamedTuple):
    data: bytes
    format: str
    warnings: tuple[str, ...]


class Target(NamedTuple):
    format: str  # also a module of this package, imported on first use
    fields: tuple[Literal["content", "sheets", "rows"], ...]  # what it can be made from


TARGETS = {
    ".docx": Target("docx", ("content",)),
    ".pdf": Target("pdf", ("content",)),
    ".hwpx": Target("hwpx", ("content",)),
    ".md": Target("markdown", ("content",)),
    ".markdown": Target("markdown", ("content",)),
    ".txt": Target("text", ("content",)),
    ".xlsx": Target("xlsx", ("sheets", "rows")),
    ".csv": Target("csv", ("rows", "sheets")),
}
_SUCCESSORS = {".hwp": ".hwpx", ".doc": ".docx", ".xls": ".xlsx"}


def create(extension: str, content: Content, font_path: str | None = None) -> Created:
    """`extension` is like ".docx", in any case. `font_path` names a TrueType font for PDF."""
    target = target_for(extension, content)
    order = Order(content, font_path)
    build: Callable[[Order], bytes] = import_module(f"{__name__}.{target.format}").build
    return Created(build(order), target.format, order.warnings)


def target_for(extension: str, content: Content) -> Target:
    """Refuses an unknown format, or content of the wrong kind for it, without loading any library."""
    extension = extension.lower()
    if extension in _SUCCESSORS:
        raise UnsupportedFormat(
            f"The binary {extension} format cannot be created. "
            f"End the name with {_SUCCESSORS[extension]}, which the same program opens."
        )
    if extension not in TARGETS:
        cause = f"{extension!r} files cannot be created" if extension else "The destination has no extension"
        raise UnsupportedFormat(f"{cause}. End its name with one of {', '.join(TARGETS)}.")
    target = TARGETS[extension]
    given = [field for field in ("content", "sheets", "rows") if getattr(content, field) is not None]
    wanted = " or ".join(f"`{field}`" for field in target.fields)
    if len(given) != 1:
        raise InvalidRequest(f"Give exactly one of `content`, `sheets` and `rows`. A {extension} file takes {wanted}.")
    if given[0] not in target.fields:
        suited = ", ".join(name for name, other in TARGETS.items() if given[0] in other.fields)
        raise InvalidRequest(
            f"A {extension} file is made from {wanted}, not `{given[0]}`. "
            f"Change the content, or end the name with one of {suited}."
        )
    return target
