"""Figures as Markdown."""

from statistics import quantiles


def print_table(title, rows):
    """`rows` maps each row's name to its cells, by column."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(_cell(cells.get(column, '')) for column in columns)} |", flush=True)


def p95(samples):
    return quantiles(samples, n=20, method="inclusive")[-1]


def _cell(value):
    if isinstance(value, float):
        return (
            f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"
        )
    return f"{value:,}" if isinstance(value, int) else value
