"""One line of the manifest, and where a destination keeps its records."""

from typing import Literal

from msgspec import Struct

from munseo.converters.errors import ErrorCode
from munseo.converters.model import SourceFormat
from munseo.converters.options import OutputFormat

FORMAT_VERSION = 1
FOLDER = "_munseo"
MANIFEST = f"{FOLDER}/manifest.jsonl"
REPORT = f"{FOLDER}/report.html"
JOURNAL = f"{FOLDER}/journal"


class Problem(Struct, frozen=True, gc=False):
    code: ErrorCode
    message: str


class ManifestLine(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel", gc=False):
    format_version: int
    source: str
    status: Literal["converted", "unsupported", "failed"]
    sha256: str | None  # None when the source could not be fetched
    source_format: SourceFormat
    outputs: tuple[str, ...]  # after a failed reconversion, the last good ones
    warnings: tuple[str, ...]
    error: Problem | None = None
    protection: Literal["distribution", "password"] | None = None
    engine: Literal["builtin", "converter"] = "builtin"
    gone: bool = False  # the source is no longer there
    older_outputs: tuple[str, ...] = ()  # ours, but made from an earlier source or reader and not asked for since
    empty_outputs: tuple[str, ...] = ()  # rightly empty; any other empty output was lost in a power cut
    size: int = 0
    seconds: float = 0
    recorded_at: int = 0  # microseconds since 1970; of two lines for one source, the later one holds
    origin: str = ""  # the source folder that the outputs came from
    forced_by: str = ""  # the job that last forced it, so that the same job, resumed, does not force it again
    # What the line was made from. A later run converts again when any of these differs.
    source_version: str = ""
    reader_version: int = 0
    reading: str = ""
    writing: dict[OutputFormat, str] = {}

    @property
    def read_by_reader(self) -> bool:
        """If not, higher limits or another converter could change the outcome."""
        return self.error is None and self.engine == "builtin"
