"""The folders that jobs may read and write."""

from collections.abc import Sequence

from munseo.storage.errors import BadLocation, Denied
from munseo.storage.location import Location, check_key, printable


class Roots:
    def __init__(self, locations: Sequence[str], hidden: str | None = None) -> None:
        """`hidden` is a folder that stays closed even inside a root."""
        self._hidden = None if hidden is None else Location.parse(hidden)
        if not locations:
            raise BadLocation("No root is set. Name at least one folder or S3 prefix in MUNSEO_ROOTS.")
        self.locations = tuple(Location.parse(text).resolved() for text in locations)

    def resolve(self, text: str) -> Location:
        """The place that `text` really names, if it lies in a root. A relative path starts at the first root."""
        location = Location.parse(text, self.locations[0]).resolved()
        if self._hidden and location.relative_to(self._hidden) is not None:
            raise Denied(f"{printable(text)} is in the folder of munseo's own job records. Use another location.")
        for root in self.locations:
            key = location.relative_to(root)
            if key is not None:
                check_key(key, root)
                return location
        # The message repeats what was asked for, since where a link leads is not the caller's to know.
        allowed = ", ".join(map(printable, self.locations))
        raise Denied(
            f"{printable(text)} is outside the allowed roots ({allowed}). "
            "Use a location inside them, or add its folder to MUNSEO_ROOTS."
        )
