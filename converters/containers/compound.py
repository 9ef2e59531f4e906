"""Compound (OLE) files: HWP 5, DOC, XLS, PPT and encrypted Office."""

import io
from typing import Any

import olefile

from munseo.converters.errors import Malformed
from munseo.converters.limits import Budget, check_depth, check_members

_ADVICE = "Get another copy or save it again."


class _GuardedFile(olefile.OleFileIO):  # type: ignore[type-arg]
    """olefile believes the sizes and links that a file declares; these overrides check them first."""

    streams: dict[str, Any]

    def loadfat(self, header: bytes) -> None:
        file: Any = self
        if file.sectorsize not in (512, 4096) or file.minisectorsize != 64:
            raise Malformed(f"The compound file declares an impossible sector size. {_ADVICE}")
        needed = file.nb_sect // (file.sectorsize // 4) + 1
        if file.num_difat_sectors and file.num_fat_sectors > 2 * needed + 109:
            raise Malformed(f"The compound file is cut short, or its allocation table is damaged. {_ADVICE}")
        super().loadfat(header)

    def loaddirectory(self, sect: int) -> None:
        """Without recursion, since some programs store a folder's entries as one long chain."""
        file: Any = self
        file.directory_fp = self._open(sect, force_FAT=True)
        file.direntries = [None] * (file.directory_fp.size // 128)
        file.root = file._load_direntry(0)
        self.streams = {}
        seen = {0}
        pending = [("", file.root.sid_child)]
        while pending:
            folder, index = pending.pop()
            if index in seen or index >= len(file.direntries):
                continue
            seen.add(index)
            check_members(len(seen))
            entry = file._load_direntry(index)
            pending += [(folder, entry.sid_left), (folder, entry.sid_right)]
            if entry.entry_type == olefile.STGTY_STREAM:
                self.streams[folder + entry.name] = entry
            elif entry.entry_type == olefile.STGTY_STORAGE:
                check_depth(folder.count("/"))
                pending.append((f"{folder}{entry.name}/", entry.sid_child))

    def _check_duplicate_stream(self, first_sect: int, minifat: bool = False) -> None:
        """olefile's check takes quadratic time, and only logs what it finds."""

    def _open(self, start: int, size: int = olefile.UNKNOWN_SIZE, force_FAT: bool = False) -> Any:
        """Read no further than the chain of sectors goes, and refuse one that loops."""
        file: Any = self
        table, sector_size = file.fat, file.sectorsize
        if size < file.minisectorcutoff and not force_FAT:
            if file.minifat is None:
                file.loadminifat()
            table, sector_size = file.minifat, file.minisectorsize
        chain: set[int] = set()
        sector = start
        while sector < len(table) and len(chain) * sector_size < size:
            if sector in chain:
                raise Malformed(f"The compound file's sectors are chained in a loop. {_ADVICE}")
            chain.add(sector)
            sector = table[sector]
        base: Any = super()
        return base._open(start, min(size, len(chain) * sector_size), table is file.fat)


class Compound:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self._budget = budget
        self._file = _GuardedFile(io.BytesIO(data))
        self.names = sorted(self._file.streams)
        self._entries = {name.lower(): entry for name, entry in self._file.streams.items()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def read(self, name: str) -> bytes:
        """A stream that the file's end cuts short is given as far as it goes."""
        if name not in self:
            raise Malformed(f"The file has no {name} stream, so it is damaged. {_ADVICE}")
        entry = self._entries[name.lower()]
        data: bytes = self._file._open(entry.isectStart, entry.size).getvalue()
        self._budget.spend_bytes(len(data))
        return data
