"""Small tables of numbers, as people type them and as spreadsheets, NumPy and MATLAB write them.

Kernel files, the kernel flag and the app's box of weights all come here, so one text always means one table.
"""

import csv
import re

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import without_comments

Rows = dict[int, list[str]]  # the cells of each row that is not blank, by its line number
_AXIS_NAMES = ({"x", "col", "column", "centroid-1"}, {"y", "row", "centroid-0"})
_HOW_TO_BE_CLEAR = "write decimal points, with spaces between the numbers and each row on a line of its own"


def parse_table(text: str) -> Floats:
    """Return the rows of numbers in a text.

    An empty cell is refused, even in a margin: leaving it out would move a kernel's centre.
    """
    lines, separator = _lines(text)
    filled = [line for line in lines if line.strip()]
    if not separator and len(filled) == 1 and ";" in filled[0] and "[" not in filled[0]:
        lines = _rows_of_one_line(filled[0], may_be_sheet=text.endswith(("\n", "\r")))
    rows = _cells(lines, separator)
    if not separator and could_be_decimals([line.strip() for line in lines if line.strip()]):
        raise InputError(f"the commas may be decimal marks or may set two columns apart; {_HOW_TO_BE_CLEAR}")
    return _numbers(rows)


def parse_positions(text: str) -> Floats:
    """Return a row of x and y for each node. A header may name those columns, in any order and among others."""
    lines, separator = _lines(text)
    start = _first_row(lines)
    header = next((line for line in reversed(lines[:start]) if line.strip(' \t,;"') and "[" not in line), "")
    data = [line if index >= start or "[" in line else "" for index, line in enumerate(lines)]
    separator = separator or _separator(data)
    rows = {line: cells for line, cells in _cells(data, separator).items() if any(cells)}
    width = max(map(len, rows.values()), default=0)
    rows = {line: cells + [""] * (width - len(cells)) for line, cells in rows.items()}
    used = [column for column in range(width) if any(cells[column] for cells in rows.values())]
    names = next(iter(_cells([header], separator).values()), [])
    names = [""] * (width - len(names)) + names  # R gives the column of row names no heading
    columns = _named_columns(names[:width]) or [column for column in used if names[column] or not header]
    return _numbers({line: [cells[column] for column in columns] for line, cells in rows.items()})


def could_be_decimals(rows: list[str]) -> bool:
    """Whether rows of two whole numbers, such as 0,25 and 0,5, look more like one number with a decimal comma each."""
    if not rows or not all(re.fullmatch(r"-?\d++,\d++", row) for row in rows):
        return False
    wholes, parts = zip(*(row.split(",") for row in rows), strict=True)
    has_padded_part = any(len(part) > 1 and part[0] == "0" for part in parts)
    return has_padded_part or set(wholes) <= {"0", "-0"} or set(parts) <= {"5", "25", "75"}


def _lines(text: str) -> tuple[list[str], str]:
    """The lines without their comments, and the separator if a first line such as sep=; states it."""
    lines = ["" if line.lstrip().startswith("%") else without_comments(line) for line in text.splitlines()]
    if lines and re.fullmatch(r"sep=[,;|\t]", lines[0].rstrip(" ")):
        return ["", *lines[1:]], lines[0][4]
    return lines, ""


def _rows_of_one_line(line: str, may_be_sheet: bool) -> list[str]:
    """Split a line such as 1,2,1;2,4,2 into rows. Refuse one that could as well be a single row of a spreadsheet."""
    rows = line.strip().removesuffix(";").split(";")
    if not all(map(str.strip, rows)):
        raise InputError("a row between two semicolons is empty; write 0 for no weight")
    if len({"," in row for row in rows}) > 1 and all(re.fullmatch(r"-?\d++(,\d++)?", row.strip()) for row in rows):
        raise InputError(
            f"every row needs the same number of weights, or the commas are decimal marks; {_HOW_TO_BE_CLEAR}"
        )
    if may_be_sheet and len(rows) > 1 and all(len(row.replace(",", " ").split()) == 1 for row in rows):
        raise InputError(f"numbers between semicolons may be one row or one column; {_HOW_TO_BE_CLEAR}")
    return rows


def _cells(lines: list[str], separator: str) -> Rows:
    """Split lines into the cells of each row. An empty `separator` is worked out from the text."""
    text = "\n".join(lines)
    if 0 <= text.find("[") < text.rfind("]"):
        return _cells_in_brackets(text[text.find("[") + 1 : text.rfind("]")])
    separator = separator or _separator(lines)
    if separator != ";":  # as in MATLAB, a semicolon may then end a row
        lines = [line.rstrip(" ").removesuffix(";") for line in lines]
    if separator == " ":
        rows = [line.replace('"', " ").split() for line in lines]
    else:
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"not a table of numbers ({error})") from None
    return {line: list(map(str.strip, cells)) for line, cells in enumerate(rows, 1) if len(cells) > 1 or any(cells)}


def _cells_in_brackets(text: str) -> Rows:
    """Split an array as NumPy or MATLAB prints it.

    NumPy brackets each row, and may wrap it over lines. MATLAB ends a row with a semicolon or a new line.
    """
    if re.search(r"\d,\d", text) and re.search(r"\d[ \t]++[-.\d]", text):
        raise InputError(f"both commas and spaces set the numbers apart; {_HOW_TO_BE_CLEAR}")
    rows = (re.findall(r"[^\s,;[]+", row) for row in re.split(r"\]" if "[" in text else r"[;\n]", text))
    return dict(enumerate(filter(None, rows), 1))


def _separator(lines: list[str]) -> str:
    """Work out which character separates a row's numbers. A space stands for any white space."""
    bare = re.sub(r'"[^"]*+"', "0", "\n".join(lines))
    has_spaces = re.search(r"\d[ \t]++[-+−.\d]", bare)
    # A comma that is not between digits, or that stands beside another mark in one word, is no decimal mark.
    has_commas = re.search(r"(?<!\d),|,(?!\d)|,[-.\d]*[,.]|\.\d*+,", bare)
    if re.search(r";[ \t]*+\S", bare) or (";" in bare and not (has_spaces or has_commas)):
        return ";"
    if "," in bare and (not has_spaces or re.search(r"(?<!\d),|,(?!\d)", bare)):
        return ","
    # A spreadsheet writes as many tabs in each row, and no spaces. Other tabs only align.
    tabs = {line.count("\t") for line in bare.split("\n") if line}
    return "\t" if len(tabs) == 1 and tabs != {0} and " " not in bare else " "


def _numbers(rows: Rows) -> Floats:
    if not any(map(any, rows.values())):
        raise InputError("holds no numbers")
    table = [[_number(cell, line) for cell in cells] for line, cells in rows.items()]
    width = max(map(len, table))
    for line, cells in rows.items():
        if len(cells) < width:
            raise InputError(f"line {line} has {len(cells)} of the {width} numbers of the longest row")
    with_commas = [(line, cell) for line, cells in rows.items() for cell in cells if "," in cell]
    if with_commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise InputError(f"the comma of {cell!r} on line {line} may mark decimals or thousands; {_HOW_TO_BE_CLEAR}")
    return np.array(table)


def _number(cell: str, line: int) -> float:
    if not cell:
        raise InputError(f"line {line} has an empty cell; write a number such as 0 there, or take out its separator")
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise InputError(f"line {line} holds {cell[:20]!r}, which is not a number") from None


def _first_row(lines: list[str]) -> int:
    """Return the index of the first line below any title and header. A row with one bad number is still a row."""
    start = next((index for index, line in enumerate(lines) if _count_numbers(line) > 1), len(lines))
    while start and _count_numbers(lines[start - 1]):
        start -= 1
    return start


def _count_numbers(line: str) -> int:
    if re.fullmatch(r"[,;\t]0[,;\t]1", line):  # the header that pandas writes over unnamed columns
        return 0
    return sum(bool(re.fullmatch(r"[-+−]?\.?\d[-+.\deE]*+", word)) for word in re.split(r'[\s,;"[\]()]+', line))


def _named_columns(names: list[str]) -> list[int]:
    """Return the indices of the columns x and y, or [] unless the headings name each exactly once."""
    words = [set(re.findall(r"centroid-\d|[a-z]+", name.lower())) for name in names]
    found = [[column for column, each in enumerate(words) if each & axis] for axis in _AXIS_NAMES]
    return [places[0] for places in found] if all(len(places) == 1 for places in found) else []
