"""Tables in and out of the commands. pandas is imported only once one is needed."""

from __future__ import annotations

import sys
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import bncore
from bncore import files, limits
from bncore.cli.terminal import split_pairs, tell
from bncore.data.options import Reading

if TYPE_CHECKING:
    import pandas as pd

Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Separator = Annotated[str | None, typer.Option(help="Default: worked out from the file.")]
Encoding = Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or Windows-1252.")]
SkipRows = Annotated[int | None, typer.Option(min=0, help="Rows above the header.")]
Blank = Annotated[list[str] | None, typer.Option(help="COLUMN=TEXT that means a blank there.")]
SkipFooter = Annotated[int | None, typer.Option(min=0, help="Rows under the data.")]
AsText = Annotated[list[str] | None, typer.Option(help="A column to keep just as it is spelled.")]
Omit = Annotated[list[str] | None, typer.Option(help="A column to leave out.")]
Header = Annotated[bool | None, typer.Option(help="Default: worked out from the file.")]
Decimal = Annotated[str | None, typer.Option(help='"." or ",", where the file leaves it open.')]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="For 01/02/2024.")]


class OpenedTable:
    """The command's table, under the options for reading that all such commands share."""

    def __init__(self, context: typer.Context, net: bncore.Network | None = None) -> None:
        from bncore.data.matching import misread_columns
        from bncore.data.reading import as_spelled, parse_table
        from bncore.data.values import column_of

        given, blanks = context.params, dict[str, tuple[str, ...]]()
        for name, text in split_pairs(given["blank"], "=", []):
            blanks[name] = (*blanks.get(name, ()), text)
        options: dict[str, Any] = {
            each.name: given[each.name] for each in fields(Reading) if each.name in given
        }
        options.update(blanks=blanks, as_text=tuple(given["as_text"] or ()))
        reading = Reading(**options)
        path = Path(given["table"])
        source = files.read_bytes(path, limits.DATA_FILE_BYTES), path.name
        table = parse_table(*source, reading)
        omitted = list(given.get("omit") or ())
        for name in (*omitted, *blanks, *reading.as_text):
            column_of(table.frame, name)
        if net:
            table = as_spelled(*source, table, misread_columns(net, table.frame))
        if account := table.account():
            tell(" ".join(account))
        self.frame, self.reading = table.frame.drop(columns=omitted), table.reading
        self._source = *source, table

    def spelled(self) -> pd.DataFrame:
        """Every cell as the file has it."""
        from bncore.data.reading import as_spelled

        return as_spelled(*self._source).frame


def write_table(frame: pd.DataFrame, output: Path | None, like: Reading | None = None) -> None:
    from bncore.data.writing import to_csv

    if output:
        files.write_bytes(output, to_csv(frame, like=like))
    else:
        sys.stdout.buffer.write(to_csv(frame, for_excel=False, like=like))
