"""Compound (OLE) files: HWP 5, DOC, XLS, PPT and encrypted Office."""

import io

import olefile

from munseo.converters.errors import Malformed
from munseo.converters.limits import Budget, check_members


class Compound:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self._budget = budget
        self._file = olefile.OleFileIO(io.BytesIO(data))
        self.names = ["/".join(path) for path in self._file.listdir()]
        check_members(len(self.names))
        self._known = {name.lower() for name in self.names}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._known

    def read(self, name: str) -> bytes:
        if name not in self:
            raise Malformed(f"The file has no {name} stream, so it is damaged. Get another copy or save it again.")
        self._budget.spend_bytes(self._file.get_size(name))
        return self._file.openstream(name).read()
