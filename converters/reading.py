"""Bytes to a document: unlock, detect, read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from munseo.converters.detection import COMPOUND_SIGNATURE, detect
from munseo.converters.errors import Malformed, MunseoError, TooLarge, UnsupportedFormat
from munseo.converters.formats import reader_for
from munseo.converters.model import Document, SourceFormat
from munseo.converters.options import ReadOptions
from munseo.converters.source import Source


@contextmanager
def typed_errors() -> Iterator[None]:
    """Damaged input trips parsers in countless ways; callers get one typed error for all of them."""
    try:
        yield
    except (MunseoError, MemoryError, ImportError):
        raise
    except RecursionError as error:
        raise TooLarge("The document nests objects too deeply. Flatten it and save it again.") from error
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise Malformed(f"The file is damaged or cut short ({cause}). Get another copy or save it again.") from error


class Reading:
    """One attempt at a document. `source_format` is known even when the reader then fails."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        self._source = Source(data, options)
        self._was_locked = False
        self.source_format: SourceFormat = "unknown"

    def document(self) -> Document:
        with typed_errors():
            self._unlock_office()
            self.source_format = detect(self._source)
            document = reader_for(self.source_format)(self._source)
        return replace(
            document,
            warnings=(*document.warnings, *self._source.warnings),
            protection="password" if self._was_locked else document.protection,
        )

    def _unlock_office(self) -> None:
        source = self._source
        if source.data.startswith(COMPOUND_SIGNATURE) and "FileHeader" not in source.compound:
            from munseo.converters.readers.office_encryption import decrypt

            # The old formats show what they are even when locked.
            with suppress(UnsupportedFormat):
                self.source_format = detect(source)
            if (plain := decrypt(source)) is not None:
                self._source, self._was_locked = Source(plain, source.options), True


def read_document(data: bytes, options: ReadOptions | None = None) -> Document:
    return Reading(data, options or ReadOptions()).document()
