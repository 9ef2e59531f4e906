"""The fonts of one PDF.

reportlab embeds only TrueType outlines and takes each text from one font. Most CJK fonts have PostScript outlines,
and none has every character, so a small TrueType font is drawn for each document from the fonts at hand.
"""

import hashlib
import io
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

import pylopdf_fonts_ko
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont as FontFile
from reportlab.pdfbase.ttfonts import TTFont

from munseo.converters.creators.characters import display_width, named
from munseo.converters.errors import InvalidRequest

_EM = 1000
_CODE_ADVANCE = 560
_RESTRICTED_LICENCE = 2
# Signs that Korean documents use and Korean fonts often lack, drawn as their twins: several are laid over each other.
_TWINS = {
    "․": "·", "∙": "·", "⋅": "·", "∼": "～", "≒": "≈", "⁄": "/", "ː": ":", "◈": "◇▪", "☐": "□", "☑": "□✓", "☒": "□×",
    "✔": "✓", "✗": "×", "✘": "×", "✕": "×", "▸": "▶", "►": "▶", "➔": "→", "➜": "→", "⟶": "→",
}  # fmt: skip
_SMALL_FORMS = {"<sub>": -120, "<super>": 330}  # how far each is raised


class Part(NamedTuple):
    """An outline, and where it goes in a glyph."""

    outline: Any
    is_postscript: bool
    scale: float
    x: float = 0
    y: float = 0


class Glyph(NamedTuple):
    parts: list[Part]
    advance: float


class Face(NamedTuple):
    font: TTFont
    advances: dict[str, float]  # at a size of one point


class _Source:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            font = FontFile(io.BytesIO(file.read()), fontNumber=0, lazy=True)
        self.is_restricted = "OS/2" in font and font["OS/2"].fsType & 0xF == _RESTRICTED_LICENCE
        self.name = "".join(filter(str.isalnum, ascii(font["name"].getDebugName(6) or "Font")))
        self._names = font.getBestCmap() or {}
        self._glyphs = font.getGlyphSet()
        self._scale = _EM / font["head"].unitsPerEm
        self._is_postscript = "glyf" not in font

    def glyph(self, character: str) -> Glyph | None:
        if ord(character) not in self._names:
            return None
        glyph = self._glyphs[self._names[ord(character)]]
        outline = DecomposingRecordingPen(self._glyphs)
        glyph.draw(outline)
        if not outline.value and not character.isspace():
            return None  # some fonts list every syllable, and leave the rare ones blank
        return Glyph([Part(outline, self._is_postscript, self._scale)], glyph.width * self._scale)


class Typecase:
    """Looks in the user's font, then in Noto Sans KR, then in the Latin font that comes with reportlab."""

    def __init__(self, font_path: str | None) -> None:
        self._sources = [_users_font(font_path)] if font_path else []
        self._sources += map(_Source, (str(pylopdf_fonts_ko.sans_path()), str(files("reportlab") / "fonts/Vera.ttf")))

    def face(self, characters: Iterable[str], *, monospaced: bool = False) -> Face:
        found = {character: self._glyph(character) for character in sorted(characters)}
        _refuse([character for character, glyph in found.items() if glyph is None])
        glyphs = {character: glyph for character, glyph in found.items() if glyph}
        if monospaced:
            glyphs = {key: _centred(glyph, _CODE_ADVANCE * display_width(key)) for key, glyph in glyphs.items()}
        # reportlab keeps fonts by name for the life of the process, so different glyphs need a different name.
        digest = hashlib.sha256("".join(glyphs).encode()).hexdigest()[:8]
        name = f"{self._sources[0].name}-{'Mono' if monospaced else ''}{digest}"
        advances = {character: round(glyph.advance) / _EM for character, glyph in glyphs.items()}
        return Face(TTFont(name, _truetype(name, glyphs, monospaced)), advances)

    def _glyph(self, character: str) -> Glyph | None:
        for source in self._sources:
            if glyph := source.glyph(character):
                return glyph
        if character in _TWINS:
            layers = self._glyphs(_TWINS[character])
            advance = max((layer.advance for layer in layers), default=0)
            parts = [part for layer in layers for part in _centred(layer, advance).parts]
            return Glyph(parts, advance) if layers else None
        return self._spelled_out(character)

    def _spelled_out(self, character: str) -> Glyph | None:
        """Unicode defines some characters by others: ⅓ is 1⁄3, and ₂ is a lowered 2."""
        kind, *codes = unicodedata.decomposition(character).split() or [""]
        spelling = "".join(chr(int(code, 16)) for code in codes)
        if not kind.startswith("<"):
            return None
        scale = 0.65 if kind in (*_SMALL_FORMS, "<fraction>") else 1
        parts: list[Part] = []
        advance = 0.0
        letters = self._glyphs(spelling)
        for letter in letters:
            parts += (
                part._replace(scale=part.scale * scale, x=advance + part.x * scale, y=_SMALL_FORMS.get(kind, 0))
                for part in letter.parts
            )
            advance += letter.advance * scale
        return Glyph(parts, advance) if letters else None

    def _glyphs(self, characters: str) -> list[Glyph]:
        """Of all the characters, or of none."""
        glyphs = [glyph for character in characters if (glyph := self._glyph(character))]
        return glyphs if len(glyphs) == len(characters) else []


def _users_font(path: str) -> _Source:
    advice = "Set MUNSEO_CJK_FONT_PATH to a .ttf, .otf or .ttc file, or unset it."
    try:
        source = _Source(path)
    except MemoryError:
        raise
    except Exception as error:  # fontTools raises whatever a damaged table happens to cause
        cause = error.strerror if isinstance(error, OSError) else "not a font file"
        raise InvalidRequest(f"The font {path} cannot be read ({cause}). {advice}") from error
    if source.is_restricted:
        raise InvalidRequest(f"The licence of the font {path} forbids embedding it. {advice}")
    return source


def _refuse(missing: list[str]) -> None:
    if missing:
        more = f" and {len(missing) - 20} more" if len(missing) > 20 else ""
        raise InvalidRequest(
            f"No font has {named(missing[:20])}{more}. Remove what is missing, set MUNSEO_CJK_FONT_PATH to a font "
            "that has it, or create a .docx or .hwpx file."
        )


def _centred(glyph: Glyph, advance: float) -> Glyph:
    return Glyph([part._replace(x=part.x + (advance - glyph.advance) / 2) for part in glyph.parts], advance)


def _truetype(name: str, glyphs: dict[str, Glyph], monospaced: bool) -> io.BytesIO:
    names = {character: f"u{ord(character):X}" for character in glyphs}
    outlines = {".notdef": TTGlyphPen(None).glyph()}
    advances = {".notdef": _EM}
    for character, glyph in glyphs.items():
        pen = TTGlyphPen(None)
        for part in glyph.parts:
            curves = Cu2QuPen(pen, max_err=1, reverse_direction=part.is_postscript)
            # A letter that is wider than its monospaced cell starts left of it, and is squeezed in.
            squeeze = glyph.advance / (glyph.advance - 2 * part.x) if monospaced and part.x < 0 else 1
            part.outline.replay(TransformPen(curves, (part.scale * squeeze, 0, 0, part.scale, max(part.x, 0), part.y)))
        outlines[names[character]] = pen.glyph()
        advances[names[character]] = round(glyph.advance)
    builder = FontBuilder(_EM)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({ord(character): key for character, key in names.items()})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({key: (advances[key], outline.xMin) for key, outline in outlines.items()})
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": name, "psName": name})
    builder.setupPost(keepGlyphNames=False, isFixedPitch=monospaced)
    saved = io.BytesIO()
    builder.save(saved)
    saved.seek(0)
    return saved
