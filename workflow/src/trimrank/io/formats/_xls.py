"""Excel's old .xls."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from trimrank.io._limits import DataError
from trimrank.io.formats._sheet import Merged, Sheet, as_cell


def xls_sheets(content: bytes, source: str) -> list[Sheet]:
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in content:
        raise DataError(f"{source}: the workbook has a password. Save it as .xlsx without one.")
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def typed(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return as_cell(moment.time() if cell.value < 1 else moment)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return as_cell(bool(cell.value))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return as_cell(cell.value, (style and style.format_str) or "")

    def rows(sheet: Any) -> Iterator[list[str]]:
        return ([typed(cell) for cell in row] for row in sheet.get_rows())

    def merged(sheet: Any) -> list[Merged]:
        return [Merged(range(*ends[:2]), range(*ends[2:])) for ends in sheet.merged_cells]

    return [
        Sheet(sheet.name, not sheet.visibility, partial(rows, sheet), partial(merged, sheet))
        for sheet in book.sheets()
    ]
