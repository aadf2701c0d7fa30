"""Tables as people save them from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from fallwatch.errors import FallwatchError

MAX_TABLE_BYTES = 16 * 2**20
_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # those that Excel saves

Cells = Sequence[str]


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # by column, without the empty ones


def read_csv(data: bytes, required: Sequence[str]) -> list[Row]:
    """The rows below the first one that names all `required` columns."""
    _check_size(data)
    decoded = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if decoded is None:
        raise FallwatchError("not a text file; save it as CSV UTF-8")
    try:
        readings = (list(csv.reader(io.StringIO(str(decoded), newline=""), delimiter=mark)) for mark in _SEPARATORS)
        return _first_table(readings, required)
    except csv.Error as error:
        raise FallwatchError(f"not a CSV file: {error}") from None


def read_workbook(data: bytes, required: Sequence[str]) -> list[Row]:
    """The same, from the first sheet that has those columns."""
    _check_size(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        )
        return _first_table(([[_text(cell) for cell in row] for row in sheet] for sheet in sheets), required)
    except CalamineError:
        raise FallwatchError("not a workbook, or a damaged one") from None


def _check_size(data: bytes) -> None:
    if len(data) > MAX_TABLE_BYTES:
        raise FallwatchError(f"the table is too large: the limit is {MAX_TABLE_BYTES >> 20} MiB")


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _first_table(readings: Iterable[Sequence[Cells]], required: Sequence[str]) -> list[Row]:
    for lines in readings:
        for number, cells in enumerate(lines, 1):
            header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if set(required) <= set(header):
                return _rows(header, lines[number:], number + 1)
    raise FallwatchError(f"no header row names the columns {' and '.join(required)}")


def _rows(header: Cells, lines: Sequence[Cells], first_number: int) -> list[Row]:
    if twice := sorted({name for name in header if name and header.count(name) > 1}):
        raise FallwatchError(f"the column {twice[0]} appears twice")
    rows = []
    for number, line in enumerate(lines, first_number):
        cells = [cell.strip() for cell in line]
        if any(cells[len(header) :]):
            raise FallwatchError(f"row {number}: has more cells than the header; quote a value that holds a comma")
        if named := {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}:
            rows.append(Row(number, named))
    return rows
