"""Convert one file of an ingest. This runs on a worker."""

import os
import re
import time
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from munseo.converters.calls import Failure, Render, Rendered
from munseo.converters.errors import AlreadyExists, Crashed, ErrorCode, MunseoError
from munseo.converters.options import OutputFormat, WriteOptions
from munseo.storage import open_store
from munseo.storage.errors import BadCredentials, DiskFull, MissingBucket, StorageError
from munseo.storage.location import printable
from munseo.storage.roots import Roots
from munseo.storage.store import Store
from munseo.tasks.context import Context, locate
from munseo.tasks.faults import with_retries
from munseo.tasks.ingest.manifest import FORMAT_VERSION, ManifestLine, Problem
from munseo.tasks.ingest.names import output_key, picture_folder
from munseo.tasks.ingest.recipe import Wishes, abilities_of
from munseo.tasks.outputs import create_or_match, sha256
from munseo.tasks.rendering import render

_ASSET_NAME = re.compile(r"\w[\w.-]{0,63}")


class Order(Struct, frozen=True):
    """What all files of a run share."""

    source: str
    destination: str
    formats: tuple[OutputFormat, ...]
    wishes: Wishes
    forced_by: str  # the job's token, if it forces
    passwords: tuple[str, ...]

    @property
    def origin(self) -> str:
        return printable(self.source)

    def __repr__(self) -> str:
        return f"Order({self.source!r})"


class FileTask(Struct, frozen=True):
    order: Order
    key: bytes  # a local name need not be UTF-8
    name: str  # the key as the manifest and the outputs spell it
    size: int
    version: str
    previous: ManifestLine | None


class FileOutcome(Struct, frozen=True):
    line: ManifestLine
    stops_run: bool = False  # no other file would fare better


def failed_line(task: FileTask, failure: Failure) -> ManifestLine:
    """The last good outputs stay, and stay ours."""
    previous = task.previous
    return ManifestLine(
        format_version=FORMAT_VERSION,
        source=task.name,
        status="unsupported" if failure.code == ErrorCode.UNSUPPORTED_FORMAT else "failed",
        sha256=None,
        source_format="unknown",
        outputs=previous.outputs if previous else (),
        older_outputs=previous.older_outputs if previous else (),
        warnings=(),
        error=Problem(failure.code, failure.message),
        size=task.size,
        source_version=task.version,
        origin=previous.origin if previous and previous.outputs else task.order.origin,
        forced_by=task.order.forced_by,
    )


def convert_file(task: FileTask, context: Context) -> FileOutcome:
    """Every failure becomes the file's line."""
    try:
        stores = _open_stores(task.order.source, task.order.destination, context.roots, int(time.monotonic()))
    except StorageError as error:
        return FileOutcome(failed_line(task, _failure(error)), stops_run=True)
    conversion = _Conversion(task, stores, context)
    try:
        with_retries(conversion.run, context.policy.retry_seconds, context.attempt.stop)
    except (StorageError, MunseoError) as error:
        return FileOutcome(
            conversion.failed(_failure(error)), isinstance(error, BadCredentials | MissingBucket | DiskFull)
        )
    return FileOutcome(conversion.converted())


def _failure(error: StorageError | MunseoError) -> Failure:
    return Failure(ErrorCode(error.code), str(error))


class _Stores(NamedTuple):
    source: Store
    destination: Store


@lru_cache(maxsize=8)
def _open_stores(source: str, destination: str, roots: Roots | None, _second: int) -> _Stores:
    """Checking the two folders costs more than moving a small file, so it is done once a second."""
    # Outputs can be made again, and the next run does so for any that a power cut left empty.
    return _Stores(open_store(locate(source, roots)), open_store(locate(destination, roots), durable=False))


class _Conversion:
    """Remembers how far it came, so that a retry goes on from there and a failure still says what is known."""

    def __init__(self, task: FileTask, stores: _Stores, context: Context) -> None:
        self._task, self._stores, self._context = task, stores, context
        self._name = task.name
        previous = task.previous
        self._recorded = dict.fromkeys((*previous.outputs, *previous.older_outputs) if previous else ())
        self._rendered = Rendered("unknown")
        self._sha256: str | None = None
        self._written: list[str] = []

    def run(self) -> None:
        if self._sha256 is None:
            self._fetch_and_render()
        if self._rendered.failure:
            raise self._rendered.failure.error()
        # Pictures first, so that a stored document never links to one that is not there.
        for asset in self._rendered.assets:
            if not _ASSET_NAME.fullmatch(asset.name):
                raise Crashed("The handler gave a picture a bad name. This is a fault in munseo; please report it.")
            self._store(f"{picture_folder(self._name)}/{asset.name}", asset.data)
        for output_format in self._task.order.formats:
            self._store(output_key(self._name, output_format), self._rendered.outputs[output_format])

    def converted(self) -> ManifestLine:
        task, rendered, previous = self._task, self._rendered, self._task.previous
        abilities = abilities_of(self._context.policy)
        line = self._stamped(
            ManifestLine(
                format_version=FORMAT_VERSION,
                source=self._name,
                status="converted",
                sha256=self._sha256,
                source_format=rendered.source_format,
                outputs=(),
                warnings=rendered.warnings,
                protection=rendered.protection,
                engine=rendered.engine,
                size=task.size,
                source_version=task.version,
                origin=task.order.origin,
                forced_by=task.order.forced_by,
            )
        )
        writing = {name: abilities.writing(name, task.order.wishes) for name in task.order.formats}
        if previous and previous.error is None and _making(previous) == _making(line):
            writing = previous.writing | writing
        outputs = dict.fromkeys([*(output_key(self._name, name) for name in writing), *self._written])
        older = [key for key in self._recorded if key not in outputs]
        empty = [output_key(self._name, name) for name, output in rendered.outputs.items() if not output]
        empty += [key for key in (previous.empty_outputs if previous else ()) if key not in self._written]
        return replace(
            line, outputs=tuple(outputs), older_outputs=tuple(older), empty_outputs=tuple(empty), writing=writing
        )

    def failed(self, failure: Failure) -> ManifestLine:
        line = failed_line(self._task, failure)
        outputs = tuple(dict.fromkeys([*line.outputs, *self._written]))
        return self._stamped(
            replace(line, sha256=self._sha256, source_format=self._rendered.source_format, outputs=outputs)
        )

    def _stamped(self, line: ManifestLine) -> ManifestLine:
        version, reading = abilities_of(self._context.policy).reading(
            line.source_format, self._task.order.wishes, by_reader=line.read_by_reader
        )
        return replace(line, reader_version=version, reading=reading, seconds=round(self._rendered.seconds, 4))

    def _fetch_and_render(self) -> None:
        task, order, policy = self._task, self._task.order, self._context.policy
        data, entry = self._stores.source.read(os.fsdecode(task.key), policy.max_file_bytes)
        self._task = replace(task, size=entry.size, version=entry.version)
        file_name = self._name.rpartition("/")[2]
        call = Render(
            replace(policy.read_options(file_name, order.passwords, order.wishes.encoding), images=order.wishes.images),
            WriteOptions(
                tables=order.wishes.tables,
                chunk_chars=order.wishes.chunk_chars,
                source_key=self._name,
                asset_folder=picture_folder(self._name).rpartition("/")[2],
            ),
            order.formats,
        )
        self._rendered = render(call, data, self._context)
        self._sha256 = sha256(data)

    def _other_origin(self) -> str | None:
        """Where the recorded outputs came from, if that was a different file of the same name in another folder."""
        previous = self._task.previous
        if previous is None or previous.origin == self._task.order.origin:
            return None
        return None if previous.error is None and previous.sha256 == self._sha256 else previous.origin

    def _store(self, key: str, data: bytes) -> None:
        self._context.attempt.stop.check()
        other_origin = self._other_origin() if key in self._recorded else None
        if self._task.order.forced_by or (key in self._recorded and not other_origin):
            self._stores.destination.write(key, data)
        elif not create_or_match(self._stores.destination, key, data):
            whose = (
                f"was made from another file, in {other_origin}" if other_origin else "exists, and no run recorded it"
            )
            raise AlreadyExists(f"{key} {whose}. Use another destination, or pass --force to replace it.")
        self._written.append(key)


def _making(line: ManifestLine) -> tuple[object, ...]:
    return line.sha256, line.reader_version, line.reading
