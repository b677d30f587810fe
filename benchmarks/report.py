"""The table and the chart of docs/performance.md, from what `benchmarks.compare --json` wrote."""

import argparse
import json
from html import escape
from math import log2
from pathlib import Path
from typing import Any

OURS = "Kernelwire"
ROW, LEFT, DOUBLING = 24, 240, 80


def speedup(row: dict[str, Any]) -> float:
    """The best peer's time over ours."""
    return float(min(ms for name, ms in row["ms"].items() if name != OURS) / row["ms"][OURS])


def table(rows: list[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row["ms"]))
    lines = [
        ["Work", "Size", *names, "Best peer ÷ ours", "Of a copy"],
        ["---", "---", *["--:"] * (len(names) + 2)],
    ]
    for row in rows:
        times = [
            f"{row['ms'][name]:#.3g}".rstrip(".") if name in row["ms"] else "" for name in names
        ]
        ratio, share = f"**{speedup(row):.2f}**", f"{row['share_of_copy']:.0%}"
        lines.append([row["work"], row["size"], *times, ratio, share])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def chart(rows: list[dict[str, Any]], device: str) -> str:
    """A bar for the first size of each work, the best first, on a scale of doublings."""
    ratios = {row["work"]: speedup(row) for row in reversed(rows)}
    works = sorted(ratios, key=ratios.__getitem__, reverse=True)
    top, even, bottom = 50, LEFT + DOUBLING, 50 + ROW * len(works)
    doublings = range(-1, int(log2(max(ratios.values()))) + 2)
    width = LEFT + DOUBLING * len(doublings)
    parts = [
        f'<rect width="{width}" height="{bottom + 34}" rx="6" fill="#1b1d23"/>',
        f'<text x="16" y="28">The best peer\'s time over ours, on {escape(device)}</text>',
    ]
    for power in doublings:
        x, colour = even + power * DOUBLING, "#3a3f4b" if power else "#9aa3b5"
        parts.append(f'<path d="M{x} {top - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{2.0**power:g}×</text>')
    for place, work in enumerate(works):
        y, end = top + place * ROW, even + log2(ratios[work]) * DOUBLING
        colour = "#4fb286" if end >= even else "#e07a5f"
        parts += [
            f'<text x="16" y="{y + 14}">{escape(work)}</text>',
            f'<rect x="{min(end, even):.1f}" y="{y}" width="{abs(end - even):.1f}" height="18" '
            f'fill="{colour}"/>',
            f'<text x="{max(end, even) + 6:.1f}" y="{y + 14}">{ratios[work]:.2f}</text>',
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 34}" '
        'font-family="sans-serif" font-size="13" fill="#dfe3ec" stroke="none">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("--chart", type=Path, help="write an SVG here")
    options = parser.parse_args()
    record = json.loads(options.times.read_bytes())
    print(table(record["rows"]))
    if options.chart:
        name = record["device"].partition("/")[0]
        options.chart.write_text(chart(record["rows"], name), encoding="utf-8")


if __name__ == "__main__":
    main()
