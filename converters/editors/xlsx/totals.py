"""Make room in a table by moving its totals row down, as Excel does."""

from munseo.converters.editors.xlsx.comments import move_comments_down
from munseo.converters.editors.xlsx.references import Area, rewrite_areas, with_row_moved
from munseo.converters.editors.xlsx.sheet import Sheet
from munseo.converters.editors.xlsx.workbook import Workbook

_RANGES = {
    "{*}mergeCell": "ref",
    "{*}hyperlink": "ref",
    "{*}conditionalFormatting": "sqref",
    "{*}dataValidation": "sqref",
}


def move_totals_row(workbook: Workbook, sheet: Sheet, old: int, new: int) -> None:
    """Whatever refers to the row follows it, and a range of its own that ended just above it still does."""

    def rewrite(formula: str, home: str | None, place: tuple[int, int]) -> str:
        def moved(named: str | None, reference: str) -> str:
            if (named or (home or "").lower()) != sheet.name.lower():
                return reference
            area = Area.parse(reference)
            if home == sheet.name and place[0] == old and area.bottom == old - 1 and ":" in reference:
                first, _, last = reference.partition(":")
                return f"{first}:{with_row_moved(last, old - 1, new - 1)}"
            # A range that runs on below the row must still cover the new rows, and the row's new place.
            if area.bottom > old:
                return (
                    with_row_moved(reference, area.bottom, new) if area.top <= old and area.bottom < new else reference
                )
            return with_row_moved(reference, old, new)

        return rewrite_areas(formula, moved)

    if groups := {
        group for cell in sheet.cells(old).values() for it in cell.iterchildren("{*}f") if (group := it.get("si"))
    }:
        sheet.unshare(groups)
    workbook.rewrite_formulas(rewrite)
    sheet.move_row(old, new)
    for formula in sheet.row(new).iterfind("{*}c/{*}f[@ref]"):
        formula.set("ref", with_row_moved(formula.attrib["ref"], old, new))
    for tag, attribute in _RANGES.items():
        for element in sheet.root.iter(tag):
            if ranges := element.get(attribute):
                element.set(attribute, " ".join(with_row_moved(part, old, new) for part in ranges.split()))
    sheet.forget_layout()
    move_comments_down(workbook.archive, workbook.part_of(sheet), old, new - old)
