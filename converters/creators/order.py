"""What a creator is handed."""

from munseo.converters.creators.characters import NOT_XML, refuse
from munseo.converters.schema import Content


class Order:
    def __init__(self, content: Content, font_path: str | None) -> None:
        self.content = content
        self.title = " ".join((content.title or "").split())
        refuse(NOT_XML, self.title, "the title")
        self.font_path = font_path
        self._warnings: dict[str, None] = {}

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def warn(self, message: str) -> None:
        self._warnings[message] = None
