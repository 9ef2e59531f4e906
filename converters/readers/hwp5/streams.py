"""The streams of an HWP 5 file: unlocked, inflated and counted."""

import io
import re
import zlib
from collections.abc import Callable
from typing import Final, Literal

from munseo.converters.errors import Distribution, Encrypted, UnsupportedFormat
from munseo.converters.readers.hwp5.records import Records, uint32
from munseo.converters.source import Source

_COMPRESSED: Final = 1 << 0
_PASSWORD: Final = 1 << 1
_DISTRIBUTION: Final = 1 << 2
_TRACKS_CHANGES: Final = 1 << 14
_SEALS: Final = {1 << 4: "DRM", 1 << 8: "certificate encryption", 1 << 10: "certificate DRM"}
_PIECE: Final = 1 << 14  # of compressed bytes; it inflates to 17 MB at most


class Streams:
    def __init__(self, source: Source) -> None:
        self.source: Final = source
        header = source.compound.read("FileHeader")
        if not header.startswith(b"HWP Document File"):
            raise UnsupportedFormat("The file is a compound file, but its header is not HWP 5's. Get another copy.")
        self.version: Final = ".".join(map(str, header[35:31:-1]))
        flags = uint32(header, 36)
        for flag, name in _SEALS.items():
            if flags & flag:
                raise Encrypted(f"The document is protected with {name}. Have its owner save it without protection.")
        self.compressed: Final = bool(flags & _COMPRESSED)
        self.tracks_changes: Final = bool(flags & _TRACKS_CHANGES)
        self.is_damaged = False
        self.protection: Literal["distribution", "password"] | None = None
        self._decrypt: Callable[[bytes], bytes] | None = None
        if flags & _PASSWORD:
            from munseo.converters.readers.hangul.passwords import hwp5_decryptor

            self._decrypt, self.protection = hwp5_decryptor(source, header), "password"
        if flags & _DISTRIBUTION:
            if not source.options.read_distribution:
                raise Distribution(
                    "The file is a distribution (배포용) document. Set MUNSEO_READ_DISTRIBUTION=true to read it."
                )
            self.protection = "distribution"

    def sections(self, folder: str) -> list[str]:
        pattern = re.compile(rf"{folder}/Section(\d+)", re.IGNORECASE)
        matches = filter(None, map(pattern.fullmatch, self.source.compound.names))
        return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]

    def damaged(self, message: str) -> None:
        """Part of the body is lost."""
        self.is_damaged = True
        self.source.warn(message)

    def records(self, name: str) -> Records:
        def on_cut() -> None:
            self.damaged(f"The stream {name} is damaged or cut short; what follows the damage was not read.")

        data = self._stored(name)
        is_view = self.protection == "distribution" and name.lower().startswith("viewtext/")
        if is_view:
            from munseo.converters.readers.hangul.distribution import decrypt_view_text

            data = decrypt_view_text(data)
        if self.compressed:
            data, is_whole = self._inflate(data)
            if not is_whole:
                on_cut()
        elif is_view:
            # The cipher's padding would pass for a record that is cut short.
            return Records(data, self.source.budget, lambda: None)
        return Records(data, self.source.budget, on_cut)

    def binary(self, name: str, compressed: bool) -> bytes | None:
        """A picture or an OLE object; None if it is missing."""
        if name not in self.source.compound:
            return None
        data = self._stored(name)
        if not compressed:
            return data
        inflated, is_whole = self._inflate(data)
        return inflated if is_whole else None

    def _stored(self, name: str) -> bytes:
        data = self.source.compound.read(name)
        return self._decrypt(data) if self._decrypt else data

    def _inflate(self, data: bytes) -> tuple[bytes, bool]:
        """As much as inflates, and whether that is all of it."""
        budget = self.source.budget
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        inflated = io.BytesIO()
        for start in range(0, len(data), _PIECE):
            try:
                piece = inflater.decompress(data[start : start + _PIECE], budget.bytes_left + 1)
            except zlib.error:
                break
            budget.spend_bytes(len(piece))
            inflated.write(piece)
            if inflater.eof:
                break
        return inflated.getvalue(), inflater.eof
