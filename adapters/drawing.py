"""A chart as a PNG, sized to be read on a phone."""

import asyncio
import math
import textwrap
import warnings
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import TYPE_CHECKING, Any

from adapters.charts import Chart, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH_IN = 6
DPI = 180
MAX_COLUMNS = 31  # a longer trend is a line
MAX_FIGURES = 16  # more bars than this leave no room to write their values
COLOURS = ("#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777", "#64748b")
INK, FAINT, GRID = "#111827", "#6b7280", "#e5e7eb"
# matplotlib's own font has no Chinese, Japanese or Korean.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans GB", "Microsoft YaHei", "WenQuanYi Zen Hei")

# One thread, since matplotlib's settings and font cache are global.
_PAINTER = ThreadPoolExecutor(1, "chart")


async def draw_chart(chart: Chart) -> bytes:
    return await asyncio.get_running_loop().run_in_executor(_PAINTER, _draw, chart)


def _draw(chart: Chart) -> bytes:
    import matplotlib  # here, as importing it would hold the event loop up for a second
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    style: dict[Any, Any] = {
        "font.family": [font for font in FONTS if font in get_font_names()],
        "font.size": 11,
        "text.color": INK,
        "text.parse_math": False,  # or two dollar signs in a label would make a formula
        "xtick.labelcolor": FAINT,
        "ytick.labelcolor": FAINT if chart.over_time else INK,
    }
    bars = len(chart.labels) * max(0.46, 0.22 * len(chart.series))
    with matplotlib.rc_context(style):
        figure = Figure((WIDTH_IN, 4 if chart.over_time else max(2.2, 1.1 + bars)), DPI)
        figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.06)
        grid = figure.add_gridspec(2, height_ratios=(0.65, figure.get_figheight() - 0.65))
        heading, body = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
        heading.text(0.02, 0.5, _wrap(chart.title, 42, 1), size=14, weight="bold")
        heading.text(0.02, 0.12, _wrap(chart.note, 64, 1), color=FAINT)
        axes = body.subplots()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        (_draw_trend if chart.over_time else _draw_ranking)(axes, chart)
        if len(chart.series) > 1:
            drawn: Any = axes.lines if chart.over_time else axes.containers
            names = [_wrap(series.name, 18, 1) for series in chart.series]
            body.legend(drawn, names, loc="outside lower center", ncols=3, frameon=False, fontsize=10)
        png = BytesIO()
        figure.savefig(png, format="png")
    return png.getvalue()


def _draw_trend(axes: "Axes", chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator

    count = len(chart.labels)
    if len(chart.series) == 1 and count <= MAX_COLUMNS:
        columns = axes.bar(range(count), _points(chart.series[0], 0), color=COLOURS[0], width=0.72)
        figures = [_short(value) for value in chart.series[0].values]
        if count <= MAX_FIGURES:
            axes.bar_label(columns, figures, padding=2, size=10 if max(map(len, figures)) <= 3 else 7.5)
    else:
        for series, colour in zip(chart.series, COLOURS, strict=False):
            marker = "o" if count <= MAX_COLUMNS else ""
            axes.plot(_points(series, math.nan), color=colour, linewidth=2, marker=marker, markersize=4)
    values = [value for series in chart.series for value in _points(series, 0)]
    axes.set_ylim(min(0, *values) * 1.12, max(0, *values) * 1.12 or 1)
    axes.yaxis.set_major_locator(
        MaxNLocator(5, steps=[1, 2, 5, 10], integer=all(value % 1 == 0 for value in values))
    )
    axes.yaxis.set_major_formatter(lambda value, _: _short(value))
    axes.grid(axis="y", color=GRID)
    axes.set_axisbelow(True)
    # Counted back from the last, which is the one that people look for.
    ticks = range(count - 1, -1, -math.ceil(count / max(2, 50 // (max(map(len, chart.labels)) + 2))))
    axes.set_xticks(ticks, [chart.labels[tick] for tick in ticks])


def _draw_ranking(axes: "Axes", chart: Chart) -> None:
    height = 0.74 / len(chart.series)
    for number, (series, colour) in enumerate(zip(chart.series, COLOURS, strict=False)):
        offset = (number - (len(chart.series) - 1) / 2) * height
        places = [place + offset for place in range(len(chart.labels))]
        bars = axes.barh(places, _points(series, 0), height, color=colour)
        axes.bar_label(bars, [_short(value) for value in series.values], padding=4)
    axes.set_yticks(range(len(chart.labels)), [_wrap(label, 24, 2) for label in chart.labels])
    axes.set_ylim(len(chart.labels) - 0.5, -0.5)
    axes.set_xticks([])
    axes.margins(x=0.22)


def _points(series: Series, missing: float) -> list[float]:
    return [missing if value is None else value for value in series.values]


def _short(value: float | None) -> str:
    if value is None:
        return "–"
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size * 0.9995, 10_000):
            return f"{value / size:.3g}{suffix}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _wrap(text: str, width: int, lines: int) -> str:
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1].rstrip() + "…"]
    return "\n".join(wrapped)
