"""A board as one HTML file that needs no network and runs no script."""

from collections.abc import Iterator
from datetime import datetime
from html import escape
from importlib.resources import files

from prosa.core.caller import OWNER
from prosa.core.messages import Language, team
from prosa.core.team import Board, Card
from prosa.events import ChatResult
from prosa.presentation.formats import format_cell, format_figure, format_value, heading
from prosa.presentation.svg import chart_svgs
from prosa.presentation.wording import word_results
from prosa.semantic.roles import NUMBER_TYPES

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# A table this short is kept on one printed page, with its heading and chart.
_SHORT_ROWS = 15
# With more columns it is printed sideways, and then with its words broken.
_WIDE_COLUMNS, _CROWDED_COLUMNS = 6, 14


def report_html(board: Board, user: str, now: datetime, language: Language) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    charts = chart_svgs([card.result for card in board.cards], language)
    cards = "\n".join(_card(card, svg, language) for card, svg in zip(board.cards, charts, strict=True))
    return f"""<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
{_text("title", board.title)}
<style>
{style}</style>
</head>
<body>
<header>{_text("h1", board.title)}{_text("p", _computed(user, now, language))}</header>
{cards or _text("p", team.NO_CARDS.say(language))}
</body>
</html>
"""


def report_text(board: Board, user: str, now: datetime, language: Language) -> str:
    """Each card in a sentence, for the body of an e-mail."""

    def lines(card: Card) -> list[str]:
        if not card.result:
            return [card.question, card.error or ""]
        warnings = [f"⚠ {warning.message}" for warning in card.result.warnings]
        return [card.question, word_results([card.result], language), *warnings]

    cards = ["\n".join(lines(card)) for card in board.cards]
    return "\n\n".join(
        [board.title, _computed(user, now, language), *cards, team.WHY_THIS_MAIL.say(language)]
    )


def _computed(user: str, now: datetime, language: Language) -> str:
    day = format_value(now.date().isoformat(), "date", language)
    sentence = team.COMPUTED_FOR_OWNER if user == OWNER.user else team.COMPUTED
    return sentence.say(language, moment=f"{day} {now:%H:%M}", user=user)


def _card(card: Card, svg: str, language: Language) -> str:
    top, table = _text("h2", card.question), ""
    if not (result := card.result):
        top += _text("p", card.error or "", "warning")
    else:
        top += "".join(_text("p", warning.message, "warning") for warning in result.warnings)
        if result.chart.kind == "number" and len(result.rows) == 1:
            top += f"<dl>{''.join(_figures(result, language))}</dl>"
        else:
            if result.truncated or not result.rows:
                top += _text("p", word_results([result], language), "note")
            if svg:
                top += f"<figure>{svg}</figure>"
            table = _table(result, language) if result.rows else ""
    rows, columns = (len(result.rows), len(result.columns)) if table and result else (0, 0)
    sizes = {
        "short": rows <= _SHORT_ROWS,
        "wide": columns > _WIDE_COLUMNS,
        "crowded": columns > _CROWDED_COLUMNS,
    }
    styles = " ".join(size for size, fits in sizes.items() if fits)
    return f'<section class="{styles}"><div class="top">{top}</div>{table}</section>'


def _figures(result: ChatResult, language: Language) -> Iterator[str]:
    for value, column in zip(result.rows[0], result.columns, strict=True):
        figure = format_figure(value, column, language, result.sql) or "—"
        yield f"<div>{_text('dt', heading(column))}{_text('dd', figure)}</div>"


def _table(result: ChatResult, language: Language) -> str:
    columns = [(column, "n" if column.type in NUMBER_TYPES else "") for column in result.columns]
    head = "".join(_text("th", heading(column), style) for column, style in columns)
    rows = (
        "".join(
            _text("td", (format_figure if style else format_cell)(value, column, language, result.sql), style)
            for value, (column, style) in zip(row, columns, strict=True)
        )
        for row in result.rows
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="rows"><table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>'


def _text(tag: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(text)}</{tag}>"
