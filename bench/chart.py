"""Draws recall and search time as bars, in SVG."""

from html import escape

from bench.parts.mem0 import SPEED_ROW
from bench.results import Results

PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE = 300, 100, 140, 26
OURS, OTHERS, INK = "#2563eb", "#a3adbd", "#1f2937"


def chart(results: Results) -> str:
    peer = {row.name: row for row in results.get("mem0", [])}
    panels = {}
    for row in results.get("recall", []):
        bars = {"Athena": row.value, **row.beside}
        if theirs := peer.get(f"{row.name}, of mem0"):
            bars["mem0"] = theirs.value
        panels[f"{row.name} (higher is better)"] = bars
    if speed := peer.get(SPEED_ROW):
        times = {name.removesuffix(" ms"): value for name, value in speed.beside.items()}
        panels["Search p50 in ms (lower is better)"] = times
    width = PANEL_WIDTH * len(panels) + 20
    height = LINE * (max(map(len, panels.values()), default=0) + 2)
    shapes = [
        shape
        for number, (title, bars) in enumerate(panels.items())
        for shape in _panel(20 + number * PANEL_WIDTH, title, bars)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"'
            f' font-family="sans-serif" font-size="13" fill="{INK}">',
            "<title>Athena's recall and search time beside baselines and mem0</title>",
            f'<rect width="{width}" height="{height}" rx="6" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _panel(left: int, title: str, bars: dict[str, float]) -> list[str]:
    shapes = [f'<text x="{left}" y="{LINE}" font-weight="bold">{escape(title)}</text>']
    full, start = max(1, *bars.values()), left + LABEL_WIDTH
    for line, (name, value) in enumerate(bars.items(), 2):
        y, length = line * LINE, round(BAR_WIDTH * value / full)
        colour = OURS if name == "Athena" else OTHERS
        shapes += [
            f'<text x="{left}" y="{y}">{escape(name)}</text>',
            f'<rect x="{start}" y="{y - 13}" width="{length}" height="17" fill="{colour}"/>',
            f'<text x="{start + length + 6}" y="{y}">{value:.{2 if full == 1 else 1}f}</text>',
        ]
    return shapes
