"""The operator's own converter, for formats that munseo does not read."""

import math
import os
import re

from munseo.converters.errors import InvalidRequest
from munseo.converters.options import ConverterOptions

_EXTENSION = re.compile(r"[A-Za-z0-9]{1,10}")


def check_executable(setting: str, command: str) -> None:
    if not os.path.isabs(command):
        raise InvalidRequest(f"{setting} must be an absolute path, not {command!r}. `which NAME` prints it.")
    # Windows runs these through a shell whatever the caller asks, and ignores dots and spaces at a name's end.
    if command.lower().rstrip(". ").endswith((".cmd", ".bat")):
        raise InvalidRequest(f"{setting} names a batch file, {command!r}. Name the program that it starts.")
    if not os.path.isfile(command):
        raise InvalidRequest(f"{setting} names {command!r}, which is not a file. Give the program's path alone.")
    if not os.access(command, os.X_OK):
        raise InvalidRequest(f"{setting} names {command!r}, which is not executable. Run `chmod +x` on it.")


def check_converter(options: ConverterOptions) -> None:
    """Refuse bad settings at start, rather than at the first document that needs the converter."""
    if options.command is not None:
        check_executable("MUNSEO_CONVERTER__COMMAND", options.command)
    if any("\0" in argument for argument in options.args):
        raise InvalidRequest("MUNSEO_CONVERTER__ARGS holds a NUL character. Remove it.")
    if not 0 < options.timeout_seconds < math.inf:
        raise InvalidRequest("MUNSEO_CONVERTER__TIMEOUT_SECONDS must be a number above 0, such as 60.")
    if options.max_output_bytes <= 0:
        raise InvalidRequest("MUNSEO_CONVERTER__MAX_OUTPUT_BYTES must be above 0, such as 33554432.")
    if options.mode == "always" and options.command is None:
        raise InvalidRequest(
            "MUNSEO_CONVERTER__MODE is `always`, but no converter is set. Set MUNSEO_CONVERTER__COMMAND."
        )


def convert(data: bytes, extension: str, options: ConverterOptions) -> bytes:
    """What the converter prints for a document. `extension` may come from a job, so only a plain one is kept."""
    from munseo.converters.external.runner import Program, run

    if options.command is None:
        raise InvalidRequest("No external converter is set. Set MUNSEO_CONVERTER__COMMAND.")
    program = Program(
        options.command,
        options.args,
        options.timeout_seconds,
        options.max_output_bytes,
        advice="Run it on the file yourself, and check the MUNSEO_CONVERTER__ settings.",
    )
    extension = extension.removeprefix(".")
    output = run(program, data, extension.lower() if _EXTENSION.fullmatch(extension) else "bin")
    if not output.stdout.strip():
        raise program.failure("printed nothing to standard output", output.stderr)
    return output.stdout
