"""Backslashes for the text that CommonMark or GitHub would take for markup, and for no other.

Whether `*` or `~` is markup depends on the whole paragraph, so a paragraph is escaped at once, with a placeholder
standing for each piece of real markup.
"""

import re
from typing import Final

from munseo.converters.writers.inlines import CONTROLS

MARKUP: Final = "\x00"
LINK: Final = "\x01"
NOTE: Final = "\x02"
BREAK: Final = "\x03"

SPECIAL: Final = re.compile(rf"[\\`*_~$<&\]\[\n{CONTROLS}]")
BLOCK_STARTERS: Final = frozenset("#>-+*_~`<0123456789")

_ESCAPABLE: Final = re.compile(r"[\\`*_~$<&\]\[\x01\x02]")
_ANYWHERE: Final = re.compile(
    r"""
    \\(?=[!-/:-@\[-`{-~\x00-\x03]|[^\S\n]*(?:\n|\Z))
    | \[(?=\^)
    | !(?=[\x01\x02])
    | \((?<=[\]\x02]\()(?![^\s()<\\\x00-\x03]++\ ++[^\s"'(\\)])  # two bare words are no link's address
    """,
    re.X,
)
_ENTITY: Final = re.compile(r"&(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|[A-Za-z][A-Za-z0-9]{1,31};)")
_TAG: Final = re.compile(r"<(?=[A-Za-z/!?]|[!-;=?-~\x00-\x02]*@)")
_BRACKET: Final = re.compile(r"(?<!\\)((?:\\\\)*+)([\[\]])|^\^")
_BACKTICKS: Final = re.compile("`+")
# For each delimiter: a run that could open, and a run that could close. Both err on the side of "could".
_PAIRS: Final = {
    "*": (re.compile(r"\*++(?=\S)"), re.compile(r"(?<=[^\s*])\*")),
    "_": (re.compile(r"(?<!\w)_++(?=\S)"), re.compile(r"(?<=[^\s_])_++(?!\w)")),
    "~": (re.compile(r"~++(?=\S)"), re.compile(r"(?<=[^\s~])~")),
    "$": (re.compile(r"\$\$++|\$(?=\S)"), re.compile(r"(?<=[^\s$])\$(?![0-9])|\$\$")),
}
_RUNS: Final = {
    "*": re.compile(r"(?<=[^\s*])\*++|\*++(?=\S)"),
    "_": re.compile(r"(?<!\w)_++(?=\S)|(?<=[^\s_])_++(?!\w)"),
    "~": re.compile(r"(?<=[^\s~])~++|~++(?=\S)"),
    "$": re.compile(r"\$+"),
}
_ANY_LINE: Final = r"""
    \#(?=\#{0,5}(?:[ \t]|$)) | > | [-+*](?=[ \t]|$) | <(?=[A-Za-z/!?]) | `{3,} | ~{3,}
    | -(?=[- \t]*$) | \*++(?=[* \t]*$)(?:(?<=\*\*\*)|(?=[ \t]+\*)) | _++(?=[_ \t]*$)(?:(?<=___)|(?=[ \t]+_))
"""
_FIRST_LINE: Final = re.compile(rf"(?:[0-9]{{1,9}}(?=[.)](?:[ \t]|$)))?+((?<=[0-9])[.)]|^(?:{_ANY_LINE}))", re.X | re.M)
# Only a list that starts at 1 interrupts a paragraph; a line of `=` or `-` would make a heading or table of it.
_LATER_LINE: Final = re.compile(
    rf"(\n[ \t]*+)({_ANY_LINE}|=(?==*[ \t]*$)|[-:|](?=[-:| \t]*$))|(\n[ \t]*+0{{0,8}}1)([.)])(?=[ \t])", re.X | re.M
)
_DEFINITION: Final = re.compile(r"\[(?:[^\[\]\\]|\\.)*+\]:", re.S)


def escape(text: str, markup: str = "", in_link: bool = False) -> str:
    """`markup` is all that the placeholders stand for: text must not pair up with any of it."""
    if not in_link and _ESCAPABLE.search(text) is None:
        return text
    text = _ANYWHERE.sub(_escaped, text)
    if in_link:
        markup = "`*_~$>"  # the paragraph around is unknown
        text = _BRACKET.sub(lambda match: f"{match[1] or ''}\\{match[2] or '^'}", text)
    if "&" in text:
        text = _ENTITY.sub(_escaped_entity, text)
    if "<" in text:
        end = len(text) if ">" in markup else text.rfind(">")
        text = _TAG.sub(lambda match: "\\<" if match.start() < end else "<", text)
    if "`" in text and ("`" in markup or len(_BACKTICKS.findall(text)) > 1):
        text = text.replace("`", "\\`")
    for delimiter in _PAIRS:
        if delimiter in text:
            if delimiter in markup:
                text = _RUNS[delimiter].sub(_escaped, text)
            elif text.count(delimiter) > 1:
                text = _escape_openers(text, delimiter)
    return text


def escape_line_starts(text: str) -> str:
    """For a paragraph that `escape` has been through."""
    if text[0] in BLOCK_STARTERS and (match := _FIRST_LINE.match(text)):
        text = text[: match.start(1)] + _each_escaped(match[1]) + text[match.end() :]
    elif text.startswith(f"{NOTE}:"):
        text = f"{NOTE}\\{text[1:]}"
    if "\n" in text:
        text = _LATER_LINE.sub(lambda match: (match[1] or match[3]) + _each_escaped(match[2] or match[4]), text)
        text = text.replace(f"\n{NOTE}:", f"\n{NOTE}\\:")
    return text


def starts_definition(markdown: str) -> bool:
    """`[label]: address` at the start of a paragraph would vanish."""
    return _DEFINITION.match(markdown) is not None


def _escape_openers(text: str, delimiter: str) -> str:
    """Without an opener before it, a closer is text."""
    opener, closer = _PAIRS[delimiter]
    last = max((match.start() for match in closer.finditer(text)), default=0)
    return opener.sub(lambda match: _escaped(match) if match.end() <= last else match[0], text)


def _escaped(match: re.Match[str]) -> str:
    return _each_escaped(match[0])


def _each_escaped(run: str) -> str:
    return f"\\{run[0]}" * len(run)


def _escaped_entity(match: re.Match[str]) -> str:
    from html.entities import html5

    return f"\\{match[0]}" if match[1][0] == "#" or match[1] in html5 else match[0]
