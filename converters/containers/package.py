"""ZIP packages: HWPX and Office Open XML."""

import io
import zipfile
from typing import IO

from munseo.converters.errors import Encrypted, Malformed
from munseo.converters.limits import MAX_MEMBERS, Budget, check_members

_SMALLEST_ENTRY = 46  # bytes of the central directory


class Package:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self.budget = budget
        if len(data) > MAX_MEMBERS * _SMALLEST_ENTRY:  # before zipfile builds an object for each
            check_members(data.count(b"PK\x01\x02"))
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self.names = self.archive.namelist()
        check_members(len(self.names))
        # Part names ignore case, and some Windows programs write backslashes.
        self._members = {info.filename.replace("\\", "/").lower(): info for info in self.archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def member(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise Malformed(f"The package has no {name}, so it is damaged. Get another copy or save it again.")
        return self._members[name.lower()]

    def open(self, name: str) -> IO[bytes]:
        """Stream a member. Read it in sized pieces: zipfile then inflates no more than the size that is paid here."""
        info = self.member(name)
        if info.flag_bits & 1:
            raise Encrypted("The file is a password-protected ZIP. Unpack it and read the documents inside.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Malformed(f"{name} uses a compression that documents do not use. Save the document again.")
        self.budget.spend_bytes(info.file_size)
        return self.archive.open(info)

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            return stream.read(self.member(name).file_size + 1)
