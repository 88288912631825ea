"""Show the results of experiments as tables, in a terminal and in a notebook."""

from html import escape


class Tabular:
    """Base class of results that print as a sentence above a table."""

    def table(self) -> tuple[str, list[list[str]]]:
        """Return the sentence and the table's rows. The first row holds the headings."""
        raise NotImplementedError

    def __repr__(self) -> str:
        sentence, rows = self.table()
        return f"{sentence}\n{aligned(rows)}"

    def _repr_html_(self) -> str:
        sentence, rows = self.table()
        lines = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for row, tag in zip(rows, ["th", *["td"] * len(rows)], strict=False)
        )
        return f"<p>{escape(sentence)}</p><table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def aligned(rows: list[list[str]]) -> str:
    """Lay out rows as plain text, with the first column flush left and the others flush right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
