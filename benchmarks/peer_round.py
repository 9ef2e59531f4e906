"""One reader reads some files once, in its own environment: `python -m benchmarks.peer_round READER ORDER RESULT`."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.meter import cpu_seconds, peak_mib, reset_peak

ToMarkdown = Callable[[str], str]


def munseo() -> ToMarkdown:
    read = import_module("munseo").read
    return lambda path: read(path).markdown


def dochan() -> ToMarkdown:
    document = import_module("dochan").Dochan
    return lambda path: document(path).to_markdown()


def syhwp() -> ToMarkdown:
    convert: ToMarkdown = import_module("syhwp").extract_markdown
    return convert


def unhwp() -> ToMarkdown:
    convert: ToMarkdown = import_module("unhwp").to_markdown
    return convert


def xberg() -> ToMarkdown:
    import asyncio

    library, loop = import_module("xberg"), asyncio.new_event_loop()
    # With its cache, a later round would read nothing.
    config = library.ExtractionConfig(output_format="markdown", disable_ocr=True, use_cache=False)

    async def convert(path: str) -> str:
        extracted = await library.extract(library.ExtractInput(kind="uri", uri=path), config)
        return str(extracted.results[0].content)

    return lambda path: loop.run_until_complete(convert(path))


def markitdown() -> ToMarkdown:
    converter = import_module("markitdown").MarkItDown(enable_plugins=False)
    return lambda path: converter.convert_local(path).markdown


READERS = {reader.__name__: reader for reader in (munseo, dochan, syhwp, unhwp, xberg, markitdown)}


def main() -> None:
    reader, order_path, result_path = sys.argv[1:]
    order = json.loads(Path(order_path).read_text())
    convert = READERS[reader]()
    with suppress(Exception):
        convert(order["warm_up"])
    # What an earlier round came to import is imported before the clock starts.
    for module in order["modules"]:
        with suppress(ImportError):
            import_module(module)

    idle_mib, seconds = reset_peak(), {}
    for path in order["files"]:
        started = cpu_seconds()
        try:
            markdown = convert(path)
        except Exception as error:
            print(f"{path}: {error!r}", file=sys.stderr)
            continue
        seconds[path] = cpu_seconds() - started
        Path(order["outputs"], f"{Path(path).name}.md").write_text(markdown, "utf-8", "replace")
    result = {"seconds": seconds, "idle_mib": idle_mib, "peak_mib": peak_mib(), "modules": list(sys.modules)}
    Path(result_path).write_text(json.dumps(result | {"version": version(reader)}))


if __name__ == "__main__":
    main()
