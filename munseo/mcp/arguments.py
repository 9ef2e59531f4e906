"""What each tool takes. A model reads these docstrings and descriptions, and nothing else, before it calls."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from munseo.converters.options import OutputFormat, TableStyle
from munseo.converters.schema import Operation, Rows, Sheet
from munseo.tasks.jobs import Job, Place
from munseo.waiting import MAX_WAIT_SECONDS

FilePath: TypeAlias = Annotated[
    Place, Field(description="A path or s3://bucket/key inside the roots. A relative path starts at the first root.")
]
JobId: TypeAlias = Annotated[str, Field(min_length=1, description="The `id` that submit_job returned.")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class ReadHwp(Arguments):
    """Read a Korean Hangul (한글) document: HWP 5, HWPX, HWP 3 or HWPML. Returns a window of numbered lines, with
    tables as pipe tables, and says which `offset` continues it. For a password, an outline or a search, use
    read_document."""

    file_path: FilePath
    format: OutputFormat = Field(default="markdown", description="text has no markup, and tabs between cells.")
    offset: int = Field(default=1, ge=1, description="The first line to return, from 1.")
    limit: int | None = Field(default=None, ge=1, description="The most lines to return; a window may hold fewer.")


class ReadDocument(ReadHwp):
    """Read a document: HWP, HWPX, PDF, Word, Excel, PowerPoint, CSV, HTML, Markdown, text or a scan. Returns a window
    of numbered lines, and says which `offset` continues it. In a long document, start with `outline` or `find`, then
    read from the line that they give. It also lists the table numbers and field names that edit_document needs."""

    outline: bool = Field(default=False, description="Return the headings and tables with their line numbers instead.")
    find: str | None = Field(
        default=None, description="Return only lines that hold this text. Not a pattern; case and spacing are ignored."
    )
    whole: bool = Field(default=False, description="Go on past the window, as far as this tool's budget allows.")
    column: int = Field(default=1, ge=1, description="To get the rest of a cut line: the column that its mark names.")
    tables: TableStyle = Field(
        default="auto", description="In Markdown. auto uses HTML only for merged or nested cells."
    )
    password: str | None = Field(default=None, repr=False, description="Of a protected document.")
    encoding: str | None = Field(default=None, description="Of a CSV or text file that reads garbled, such as cp949.")


class CreateDocument(Arguments):
    """Create a new file; it never replaces one. The extension of `file_path` gives the format. Give exactly one of
    `content` (for .docx, .hwpx, .pdf, .md, .txt), `sheets` (for .xlsx) and `rows` (for .csv, or .xlsx with one
    sheet). A string in a cell stays text; write a formula as {"formula": "SUM(A1:A3)"}."""

    file_path: FilePath
    content: str | None = Field(default=None, description="Markdown: headings, lists, tables, emphasis and links.")
    title: str | None = Field(default=None, description="The document's title.")
    sheets: list[Sheet] | None = Field(default=None, description='As [{"name": "2026", "rows": [["item", 1]]}].')
    rows: Rows | None = Field(default=None, description='As [["item", "count"], ["pen", 3]].')


class EditDocument(Arguments):
    """Edit a DOCX, HWPX, XLSX, PPTX, CSV, Markdown or text file in place, keeping its formatting. HWP and PDF cannot
    be edited. All operations apply, in order, or none does. Read the document first for its exact text (without line
    numbers or Markdown marks), table numbers and field names. Rows and columns count from 1, header rows included."""

    file_path: FilePath
    operations: list[Operation] = Field(
        min_length=1, description='As [{"op": "replace_text", "text": "2025", "newText": "2026", "count": "all"}].'
    )
    destination: Place | None = Field(
        default=None, description="Save the result as this new file, with the same extension, and keep the original."
    )


class SubmitJob(Arguments):
    """Queue a job and return its record at once; follow it with get_job. Use it to convert a whole folder (kind
    "ingest"), or to store a document's full text in a file (kind "read" with a destination)."""

    job: Job = Field(description='As {"kind": "ingest", "source": "archive/", "destination": "converted/"}.')


class GetJob(Arguments):
    """Get a job's record: its state (queued, running, succeeded, failed or cancelled), an ingest's progress, and its
    result or error."""

    job_id: JobId
    wait: float = Field(
        default=0, ge=0, description=f"Seconds to wait for the job to finish, such as 30; at most {MAX_WAIT_SECONDS}."
    )


class CancelJob(Arguments):
    """Cancel a job and return its record. One that has finished, or has begun to write its result, is left as it is.
    The files that an ingest has converted stay."""

    job_id: JobId
