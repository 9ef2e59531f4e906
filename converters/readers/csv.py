"""Delimited text."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from munseo.converters.model import Cell, Document, Location
from munseo.converters.readers.plain import decode
from munseo.converters.readers.sheets.grid import grid_blocks
from munseo.converters.readers.sheets.regions import Rows
from munseo.converters.readers.sheets.sheet import clean_text
from munseo.converters.source import Source

# In a tie the earlier one wins: commas are the likeliest to stand inside values, as in 1,5;2,5.
_DELIMITERS = "\t;|,"
_SAMPLE_CHARS = 65_536
_SAMPLE_ROWS = 200
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.I)
_FENCE = re.compile(r"\A```\w*(?=[\r\n])")  # of a Markdown code block, copied along with a chat's answer

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))


def read(source: Source) -> Document:
    text = decode(source).rstrip("\x1a\0")
    dialect = sniff_dialect(text, source.options.name)
    if declaration := _DECLARATION.match(text):
        text = text[declaration.end() :]
    if _FENCE.match(text) and text.rstrip().endswith("```"):
        text = _FENCE.sub("", text.rstrip().removesuffix("```"))
    rows: Rows = {}
    columns: list[int] = []  # shared by all rows, or each cell past the 256th would own its number
    for row, record in enumerate(_records(text, dialect, source)):
        source.budget.spend_nodes(len(record))
        columns += range(len(columns), len(record))
        values = zip(columns, map(_value, record), strict=False)
        cells = [Cell(row, column, value) for column, value in values if value]
        if cells:
            rows[row] = cells
    return Document("csv", tuple(grid_blocks(rows, [], Location())))


def sniff_dialect(text: str, name: str) -> csv.Dialect:
    """The file's delimiter and quoting, ready for `csv.reader` and `csv.writer`. `name` decides a lone column."""
    sample = text[:_SAMPLE_CHARS]
    if declaration := _DECLARATION.match(sample):
        return _dialect(sample, declaration[1])
    usual = "\t" if name.lower().endswith((".tsv", ".tab")) else ","
    best, best_score = _dialect(sample, usual), (-len(sample), 0)
    for delimiter in _DELIMITERS:
        dialect = _dialect(sample, delimiter)
        widths = _widths(sample, dialect)
        split = [width for width in widths if width > 1]
        # A mark in a few values of a lone column is no delimiter.
        if not split or (delimiter != usual and len(split) < 3 and len(split) * 2 <= len(widths)):
            continue
        score = (-_stray_quotes(sample, delimiter), len(split) + max(Counter(split).values()))
        if len(split) * 4 >= len(widths) and score > best_score:
            best, best_score = dialect, score
    return best


def looks_delimited(head: str) -> bool:
    """Whether text whose name says nothing is a table: nearly all of its rows have the same several fields."""
    if head.lstrip().startswith(("{", "[{", "[\n", "<")):
        return False
    dialect = sniff_dialect(head, "")
    widths = _widths(head, dialect)
    split = [width for width in widths if width > 1]
    if len(split) < 2:
        return False
    # Prose puts a space after its commas.
    is_prose = head.count(dialect.delimiter + " ") * 2 > head.count(dialect.delimiter)
    is_regular = max(Counter(split).values()) >= 0.75 * len(split) and len(split) >= 0.6 * len(widths)
    return is_regular and not is_prose


def _value(field: str) -> str:
    text = clean_text(field)
    # Exports write ="007" to keep Excel from dropping the zeros.
    return text[2:-1] if text.startswith('="') and text.find('"', 2) == len(text) - 1 else text


def _dialect(sample: str, delimiter: str) -> csv.Dialect:
    dialect = csv.excel()
    dialect.delimiter = delimiter
    dialect.skipinitialspace = f'{delimiter} "' in sample
    mark = re.escape(delimiter)

    def quoted_fields(quote: str) -> int:
        return len(re.findall(rf"(?:^|(?<=[{mark}\r])) ?{quote}[^{quote}\r\n]*{quote}(?=[{mark}\r]|$)", sample, re.M))

    if "'" in sample and quoted_fields("'") > max(1, quoted_fields('"')):
        dialect.quotechar = "'"
    # Databases write \" for a quote; before a delimiter it may as well be the end of a Windows path.
    if re.search(rf'\\"[^"{mark}\r\n]', sample):
        dialect.escapechar = "\\"
    return dialect


def _widths(sample: str, dialect: csv.Dialect) -> list[int]:
    """The number of fields in each of the first rows."""
    records = csv.reader(io.StringIO(sample, newline=""), dialect)
    return list(islice((len(record) for record in records if any(map(str.strip, record))), _SAMPLE_ROWS))


def _stray_quotes(sample: str, delimiter: str) -> int:
    """How many quotes do not enclose a whole field. The wrong delimiter leaves many."""
    edge = rf"[^{re.escape(delimiter)}\r\n]"
    return re.sub(rf'(?<!{edge}) *"(?:[^"]|"")*+"(?!{edge})', "", sample).count('"')


def _records(text: str, dialect: csv.Dialect, source: Source) -> Iterator[list[str]]:
    """A stray quote spoils only its own line, where a lenient parser would let it swallow the following ones."""
    lines = io.StringIO(text, newline="").readlines()
    start = 0
    has_warned = False
    while start < len(lines):
        reader = csv.reader(map(lines.__getitem__, range(start, len(lines))), dialect, strict=True)
        done = start
        try:
            for record in reader:
                done = start + reader.line_num
                yield record
            return
        except csv.Error:
            start = max(done + 1, start + reader.line_num - 1)
        if not has_warned:
            has_warned = True
            source.warn(f"Line {done + 1:,} has an unbalanced quote. Check the columns of that row and any like it.")
        for line in lines[done:start]:
            yield _split_loosely(line, dialect)


def _split_loosely(line: str, dialect: csv.Dialect) -> list[str]:
    """Quotes that enclose a whole field are quoting; any other quote is text."""
    mark, quote = re.escape(dialect.delimiter), dialect.quotechar or '"'
    field = rf" *{quote}((?:[^{quote}]|{quote}{quote})*+){quote} *{mark}|([^{mark}]*){mark}"
    return [
        quoted.replace(quote * 2, quote) or bare
        for quoted, bare in re.findall(field, line.rstrip("\r\n") + dialect.delimiter)
    ]
