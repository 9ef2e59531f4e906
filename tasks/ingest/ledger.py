"""The coordinator's working set, in a nameless SQLite file, so that its memory stays flat however large the archive."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from munseo.converters.errors import Unavailable
from munseo.storage.location import printable
from munseo.storage.store import Entry
from munseo.tasks.ingest.manifest import ManifestLine

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE lines (source TEXT PRIMARY KEY, recorded_at INTEGER, has_problem INTEGER, json BLOB);
CREATE TABLE stored (key TEXT PRIMARY KEY, size INTEGER) WITHOUT ROWID;
CREATE TABLE seen (source TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE backlog (place INTEGER PRIMARY KEY, task BLOB);
"""
_KEEP_LATER = """
INSERT INTO lines VALUES (?, ?, ?, ?) ON CONFLICT (source) DO UPDATE
SET recorded_at = excluded.recorded_at, has_problem = excluded.has_problem, json = excluded.json
WHERE excluded.recorded_at > recorded_at
"""
LINES = msgspec.json.Decoder(ManifestLine)


@contextmanager
def ledger_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise Unavailable(
            f"The ingest's temporary files cannot be written ({error}). Free some space, or set TMPDIR elsewhere."
        ) from error


class Ledger:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def merge(self, lines: Iterable[tuple[ManifestLine, bytes]]) -> None:
        """Each line comes with its JSON, which is kept as it is."""
        rows = ((line.source, line.recorded_at, line.error is not None, json) for line, json in lines)
        self._database.executemany(_KEEP_LATER, rows)

    def line(self, source: str) -> ManifestLine | None:
        row = self._database.execute("SELECT json FROM lines WHERE source = ?", (source,)).fetchone()
        return None if row is None else LINES.decode(row[0])

    def is_empty(self) -> bool:
        return self._database.execute("SELECT 1 FROM lines LIMIT 1").fetchone() is None

    def json_lines(self) -> Iterator[bytes]:
        return (json for (json,) in self._database.execute("SELECT json FROM lines ORDER BY source"))

    def lines(self) -> Iterator[ManifestLine]:
        return map(LINES.decode, self.json_lines())

    def problems(self) -> Iterator[ManifestLine]:
        """The failed and unsupported ones among the sources seen."""
        rows = self._database.execute(
            "SELECT json FROM lines JOIN seen USING (source) WHERE has_problem ORDER BY source"
        )
        return (LINES.decode(json) for (json,) in rows)

    def unseen(self) -> Iterator[ManifestLine]:
        rows = self._database.execute("SELECT json FROM lines WHERE source NOT IN seen ORDER BY source")
        return (LINES.decode(json) for (json,) in rows)

    def see(self, source: str) -> bool:
        """False if it was seen before, as when a broken listing starts over."""
        return self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (source,)).rowcount == 1

    def note_stored(self, entries: Iterable[Entry]) -> None:
        rows = ((printable(entry.key), entry.size) for entry in entries if not entry.problem)
        self._database.executemany("INSERT OR REPLACE INTO stored VALUES (?, ?)", rows)

    def stored_size(self, key: str) -> int | None:
        row = self._database.execute("SELECT size FROM stored WHERE key = ?", (key,)).fetchone()
        return None if row is None else int(row[0])

    def push(self, task: bytes) -> None:
        self._database.execute("INSERT INTO backlog (task) VALUES (?)", (task,))

    def pop(self, count: int) -> list[bytes]:
        rows = self._database.execute("SELECT place, task FROM backlog ORDER BY place LIMIT ?", (count,)).fetchall()
        if rows:
            self._database.execute("DELETE FROM backlog WHERE place <= ?", (rows[-1][0],))
        return [task for _, task in rows]
