"""A formula as people type it, turned into the spelling that a workbook stores."""

import re

from munseo.converters.creators.characters import NOT_XML, refuse
from munseo.converters.errors import InvalidRequest

_MAX_CHARACTERS = 8192
_UNPAIRED = "The formula's brackets or quotation marks do not pair up. Correct it."
# Functions newer than Excel 2007 are stored with a prefix, and give #NAME? without it.
_NEWER_FUNCTIONS = """
    ACOT ACOTH ARABIC ARRAYTOTEXT BASE BINOM.DIST BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CEILING.MATH
    CEILING.PRECISE CHISQ.DIST CHISQ.INV CHISQ.TEST CHOOSECOLS CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T
    COT COVARIANCE.P COVARIANCE.S CSC DAYS DECIMAL DROP EXPAND F.DIST F.INV F.TEST FLOOR.MATH FLOOR.PRECISE
    FORECAST.ETS FORECAST.LINEAR FORMULATEXT GAMMA HSTACK IFNA IFS ISFORMULA ISOWEEKNUM MAXIFS MINIFS MODE.MULT
    MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC
    PERCENTRANK.EXC PERCENTRANK.INC POISSON.DIST QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ RRI SEC SEQUENCE
    SHEET SHEETS SORTBY STDEV.P STDEV.S SWITCH T.DIST T.INV T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL
    TOROW UNICHAR UNICODE UNIQUE VALUETOTEXT VAR.P VAR.S VSTACK WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST
"""
_PREFIXES = dict.fromkeys(_NEWER_FUNCTIONS.split(), "_xlfn.") | dict.fromkeys(("FILTER", "SORT"), "_xlfn._xlws.")
_TOKEN = re.compile(r"""(?P<literal>"[^"]*"|'[^']*'|\[[^\[\]]*\]|\{[^{}]*\})|(?P<name>[\w.]+)(?P<call>\()?|.""", re.S)
# An operator without an operand, or one of a programming language (==, !=, =>, **).
_STRAY_OPERATOR = re.compile(r"[-+*/^&=<>]\s*(?:[),*/^&]|$)|(?:^|[-+*/^&=(,])\s*[*/^&=<>]|(?<!#REF)!=")
_THIS_ROW = re.compile(
    r"""'[^']*'|"[^"]*"|(?<![\w.])(?P<table>[\w.]*)\[@(?:(?P<bare>[^\[\]]+)|(?P<columns>(?:\[[^\[\]]*\]:?)+))\]"""
)


def stored_formula(formula: str) -> str:
    """Refuses the slips for which Excel would call the whole workbook damaged."""
    formula = formula.strip().removeprefix("=")
    refuse(NOT_XML, formula, "the formula")
    if not 0 < len(formula) <= _MAX_CHARACTERS:
        raise InvalidRequest(f"A formula has 1 to {_MAX_CHARACTERS:,} characters. Correct it.")
    formula = _THIS_ROW.sub(_spelled_out, formula)
    parts, depth = [], 0
    for token in _TOKEN.finditer(formula):
        text = token[0]
        if text == ";":
            raise InvalidRequest("The formula has a semicolon. Part arguments with commas, and decimals with a point.")
        if token["call"] or text == "(":
            text = _PREFIXES.get(text[:-1].upper(), "") + text
            depth += 1
        depth -= text == ")"
        if depth < 0 or text in ('"', "'"):
            raise InvalidRequest(_UNPAIRED)
        parts.append(text)
    if depth:
        raise InvalidRequest(_UNPAIRED)
    if stray := _STRAY_OPERATOR.search(_TOKEN.sub(lambda token: "x" if token["literal"] else token[0], formula)):
        raise InvalidRequest(
            f"The formula has a misplaced operator at {stray[0]!r}. Excel's operators are + - * / ^ & = <> < <= > >=."
        )
    return "".join(parts)


def _spelled_out(found: re.Match[str]) -> str:
    """Excel shows Sales[@Price], but opens a file only if it says Sales[[#This Row],[Price]]."""
    if found["table"] is None:
        return found[0]
    if not found["table"]:
        raise InvalidRequest(
            f"The formula's {found[0]} lacks its table. Put the table's name in front: Table1{found[0]}."
        )
    columns = found["columns"] or f"[{found['bare']}]"
    return f"{found['table']}[[#This Row],{columns}]"
