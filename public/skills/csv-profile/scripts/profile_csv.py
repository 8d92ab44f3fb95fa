#!/usr/bin/env python3
"""Describes each column of a CSV file, and lists what looks wrong with it."""

import argparse
import codecs
import csv
import io
import json
import math
import re
import statistics
import sys
from collections import Counter, defaultdict
from datetime import datetime

MISSING = {"", "n/a", "N/A", "#N/A", "null", "NULL", "NaN", "nan"}
# With a leading zero it is a code, such as a postcode.
NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
# The share of a column's values that must be of a type for the rest to count as strays.
MAJORITY = 0.8


def as_number(value, decimal):
    if decimal == ",":
        value = value.translate(str.maketrans(",.", ".,"))
    if NUMBER.fullmatch(value) and math.isfinite(float(value)):
        return int(value) if value.lstrip("+-").isdigit() else float(value)


def as_date(value):
    try:
        return value if re.match(r"\d{4}-\d\d-\d\d", value) and datetime.fromisoformat(value) else None
    except ValueError:
        return None


def some(items):
    items = list(items)
    return ", ".join(map(str, items[:5])) + (f" and {len(items) - 5} more" if len(items) > 5 else "")


def located(cells):
    return some(f"{value[:40]!r} (line {line})" for line, value in cells)


def profile_column(name, cells, decimal, problems):
    present = [(line, value) for line, value in cells if value not in MISSING]
    counts = Counter(value for _, value in present)
    column = {"name": name, "type": "text" if present else "empty", "missing": len(cells) - len(present), "distinct": len(counts)}

    for kind, parse in (("number", lambda value: as_number(value, decimal)), ("date", as_date)):
        parsed = {value: parse(value) for value in counts}
        values = [parsed[value] for _, value in present if parsed[value] is not None]
        if not values or len(values) < MAJORITY * len(present):
            continue
        column.update(type=kind, min=min(values), max=max(values))
        if strays := [(line, value) for line, value in present if parsed[value] is None]:
            problems.append(f"{name}: not a {kind}: {located(strays)}")
        if kind == "number":
            column.update(median=statistics.median(values), mean=statistics.fmean(values))
            low, _, high = statistics.quantiles(values) if len(values) >= 8 else (0, 0, 0)
            reach = 3 * (high - low)
            far = {value for value, number in parsed.items() if number is not None and not low - reach <= number <= high + reach}
            if reach and far:
                problems.append(f"{name}: far from the other values: {located(cell for cell in present if cell[1] in far)}")
        return column

    column["commonest"] = dict(counts.most_common(3))
    spellings = defaultdict(list)
    for value in counts:
        spellings[value.casefold()].append(repr(value))
    if mixed := [" / ".join(group) for group in spellings.values() if len(group) > 1]:
        problems.append(f"{name}: differs only in letter case: {some(mixed)}")
    return column


def read_rows(text, delimiter):
    """Each row that is not blank, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            if row:
                yield line, tuple(value.strip() for value in row)
            line = reader.line_num + 1
    except csv.Error as error:
        sys.exit(f"The row on line {line} is not valid CSV: {error}.")


def profile(text, delimiter, decimal):
    unquoted = re.sub(r'"[^"]*"', "", text[:100_000]).strip().partition("\n")[0]
    delimiter = delimiter or max(",;\t|", key=unquoted.count)
    rows = list(read_rows(text, delimiter))
    if not rows:
        sys.exit("The file is empty.")
    (_, header), *rows = rows

    problems, first = [], {}
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        problems.append(f"Columns with the same name: {some(map(repr, repeated))}")
    if ragged := [f"line {line} has {len(row)}" for line, row in rows if len(row) != len(header)]:
        problems.append(f"Rows without {len(header)} fields, left out of the figures: {some(ragged)}")
    if copies := [f"line {line} repeats line {first[row]}" for line, row in rows if first.setdefault(row, line) != line]:
        problems.append(f"Duplicate rows: {some(copies)}")
    whole = [(line, row) for line, row in rows if len(row) == len(header)]
    columns = [
        profile_column(name or f"column {at + 1}", [(line, row[at]) for line, row in whole], decimal, problems)
        for at, name in enumerate(header)
    ]
    return {"rows": len(rows), "delimiter": delimiter, "columns": columns, "problems": problems}


def summary(column):
    if column["type"] == "number":
        return f"{column['min']} to {column['max']}, median {column['median']:.12g}"
    if column["type"] == "date":
        return f"{column['min']} to {column['max']}"
    return ", ".join(f"{value[:40]} ({count})" for value, count in column["commonest"].items())


def markdown(report):
    yield f"{report['rows']} rows, {len(report['columns'])} columns, delimiter {report['delimiter']!r}\n"
    yield "| Column | Type | Missing | Distinct | Values |\n| --- | --- | --- | --- | --- |"
    for column in report["columns"]:
        cells = (column["name"], column["type"], column["missing"], column["distinct"], summary(column))
        yield "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"
    yield "\nProblems:\n" if report["problems"] else "\nNo problems found."
    yield from (f"- {problem}" for problem in report["problems"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--delimiter", type=lambda value: value.replace("\\t", "\t"))
    parser.add_argument("--encoding")
    parser.add_argument("--decimal", choices=[".", ","], default=".")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.delimiter and len(options.delimiter) != 1:
        parser.error("--delimiter must be one character")
    csv.field_size_limit(2**30)
    try:
        with open(options.file, "rb") as file:
            data = file.read()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode(options.encoding or ("utf-16" if wide else "utf-8")).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        sys.exit(f"{options.file} is not {error.encoding} text. If Excel saved it as CSV, try --encoding cp1252.")
    except (OSError, LookupError) as error:
        sys.exit(str(error))
    report = profile(text, options.delimiter, options.decimal)
    print(json.dumps(report, indent=2, ensure_ascii=False) if options.json else "\n".join(markdown(report)))


if __name__ == "__main__":
    main()
