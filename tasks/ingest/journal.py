"""The destination's memory. Lines go into small journal files as work ends, and into the manifest when a run ends.

Every journal file has a name of its own and the manifest is replaced conditionally, so runs can overlap or die at
any point: the truth is always the manifest plus the journal files, the later line winning.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from munseo.converters.errors import InvalidRequest
from munseo.storage.errors import Changed, Exists, Missing, MissingBucket
from munseo.storage.store import Store
from munseo.tasks.ingest.ledger import LINES, Ledger
from munseo.tasks.ingest.manifest import FORMAT_VERSION, JOURNAL, MANIFEST, ManifestLine

_FLUSH_SECONDS = 0.25
_FLUSH_LINES = 1000
_MAX_FILES = 4000  # bounds what a resumed run must fetch


class Journal:
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store, self._ledger = store, ledger
        self._unflushed: list[bytes] = []
        self._flushed_at = 0.0
        self._merged_files: set[str] = set()
        self._manifest_version: str | None = None

    def load(self) -> None:
        """Bring the ledger up to date with the destination."""
        # The journal first: a file that vanishes under us is, by then, in the manifest.
        for key in self._journal_files():
            if key not in self._merged_files and self._merge(key):
                self._merged_files.add(key)
        current = self._store.stat(MANIFEST)
        if current is None:
            self._manifest_version = None
        elif current.version != self._manifest_version:
            self._manifest_version = self._merge(MANIFEST)

    def record(self, line: ManifestLine, previous: ManifestLine | None) -> None:
        # The clock of the machine that wrote the previous line may run ahead of ours.
        line = replace(line, recorded_at=max(time.time_ns() // 1000, previous.recorded_at + 1 if previous else 0))
        json = msgspec.json.encode(line)
        self._ledger.merge([(line, json)])
        self._unflushed.append(json)

    def is_due(self) -> bool:
        if len(self._unflushed) >= _FLUSH_LINES:
            return True
        return bool(self._unflushed) and time.monotonic() - self._flushed_at >= _FLUSH_SECONDS

    def flush(self) -> None:
        if self._unflushed:
            key = f"{JOURNAL}/{time.time_ns()}-{os.urandom(4).hex()}.jsonl"
            self._store.write(key, b"\n".join([*self._unflushed, b""]))
            self._merged_files.add(key)
            self._unflushed.clear()
            self._flushed_at = time.monotonic()

    def checkpoint(self) -> None:
        if len(self._merged_files) < _MAX_FILES:
            self.flush()
        else:
            self.compact()

    def compact(self) -> None:
        """Write the manifest, and remove the journal files that it now holds."""
        self.flush()
        self.load()
        while (self._merged_files or self._manifest_version is None) and not self._write_manifest():
            self.load()
        for key in sorted(self._merged_files):
            self._store.delete(key)
            self._merged_files.remove(key)

    def _write_manifest(self) -> bool:
        """False if another run wrote it first."""
        with tempfile.TemporaryFile() as manifest:
            manifest.writelines(json + b"\n" for json in self._ledger.json_lines())
            manifest.seek(0)
            try:
                if self._manifest_version is None:
                    self._manifest_version = self._store.create(MANIFEST, manifest).version
                else:
                    self._manifest_version = self._store.replace(MANIFEST, manifest, self._manifest_version).version
            except (Exists, Changed):
                return False
        return True

    def _journal_files(self) -> list[str]:
        try:
            return [entry.key for entry in self._store.list(JOURNAL) if entry.key.endswith(".jsonl")]
        except MissingBucket:
            raise
        except Missing:
            return []

    def _merge(self, key: str) -> str | None:
        """The version that was merged, or None if the file is gone."""
        with suppress(Missing):
            pieces, entry = self._store.stream(key)
            self._ledger.merge((_decode(json, key), json) for json in _split(pieces))
            return entry.version
        return None


def _split(pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from filter(None, map(bytes.strip, lines))
    if rest.strip():
        yield rest.strip()


def _decode(json: bytes, key: str) -> ManifestLine:
    try:
        line = LINES.decode(json)
    except msgspec.DecodeError as error:
        raise InvalidRequest(
            f"The destination's {key} has a line that this release cannot read ({error}). "
            "Upgrade munseo, or remove that line; outputs that are still right will be recognised."
        ) from None
    if line.format_version > FORMAT_VERSION:
        raise InvalidRequest(f"The destination's {key} was written by a later release. Upgrade munseo.")
    return line
