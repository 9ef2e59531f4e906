"""Small habits of OOXML markup."""

from munseo.converters.containers.xml import Element

ALTERNATE_CONTENT = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"


def local_name(element: Element) -> str:
    """The tag without its namespace; "" for a comment or a processing instruction."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def alternative(element: Element) -> Element:
    """The one branch to read of an `mc:AlternateContent`, whose branches repeat one another."""
    return next(element.iterchildren("{*}Choice", "{*}Fallback"), element)


def integer(text: str | None, default: int = 0, base: int = 10) -> int:
    try:
        return int(text, base) if text else default
    except ValueError:
        return default


def is_on(text: str | None) -> bool:
    return text in ("1", "true", "on")
