"""How a digest reads: short lines, since most are read on a phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from adapters.charts import Chart, Series, as_point, chart_of
from adapters.messages import Part, Style
from adapters.posts import Page, Post
from adapters.presenter import paginate
from adapters.tables import clip, draw_table, list_rows
from adapters.values import as_cell, as_figure, printable, with_period_names
from agent.read.words import singular
from digests.figures import change, sparkline
from digests.metrics import Measurement
from digests.periods import Period, moment_text

PHONE_WIDTH = 34  # characters of a fixed-width font
TABLE_ROOM = 2000

_NOT_A_NOUN = re.compile(r"(?:how|what|number|count|total|all|the)\b", re.IGNORECASE)


class Medium(Enum):
    CHAT = auto()
    PLAIN = auto()  # no pictures, and no fixed-width font


@dataclass(frozen=True)
class Report:
    title: str
    period: Period
    at: datetime  # the scheduled time, in the digest's zone
    measurements: tuple[Measurement, ...]
    remark: str = ""


def as_posts(report: Report, medium: Medium) -> list[Post]:
    sections, charts = [_head(report)], []
    for found in report.measurements:
        chart = _chart(found, report) if found.metric.chart and medium is Medium.CHAT else None
        charts += [chart] if chart else []
        if chart and not found.is_number:
            sections.append([Part(Style.TEXT, f"{chart.title}: see the chart")])
        else:
            sections.append(_section(found, medium))
    return [*paginate(sections), *charts]


def as_pages(report: Report, footer: Sequence[Part] = ()) -> list[Page]:
    """For a preview, in which a chart shows as its figures."""
    return paginate([_head(report), *(_section(found, Medium.CHAT) for found in report.measurements), footer])


def _head(report: Report) -> list[Part]:
    timed = any(found.over_period for found in report.measurements)
    when = report.period.heading(report.at) if timed else moment_text(report.at)
    return [Part(Style.TITLE, report.title), Part(Style.TEXT, when), Part(Style.TEXT, report.remark)]


def label_of(found: Measurement) -> str:
    metric, columns = found.metric, found.result.columns
    text = (
        metric.label or metric.phrase or (columns[-1].replace("_", " ") if columns else clip(metric.sql, 40))
    )
    return clip(as_cell(text if metric.label else text[:1].upper() + text[1:]), 80)


def _section(found: Measurement, medium: Medium) -> list[Part]:
    label = label_of(found)
    if found.error:
        return [Part(Style.TEXT, f"{label}: failed"), Part(Style.NOTE, clip(printable(found.error), 300))]
    if found.is_number:
        return [
            Part(Style.TEXT, _sentence(found)),
            Part(Style.TEXT, _mark(found)),
            Part(Style.SPARKLINE, sparkline(found.history)),
            Part(Style.NOTE, "Some earlier periods could not be read." * found.is_partial),
        ]
    if not found.result.rows:
        return [Part(Style.TEXT, f"{label}: none")]
    if found.result.is_single_value:
        return [Part(Style.TEXT, f"{label}: {clip(as_cell(found.result.rows[0][0]), 300)}")]
    result = with_period_names(found.result)
    table, cut = list_rows(result) if medium is Medium.PLAIN else draw_table(result, TABLE_ROOM, PHONE_WIDTH)
    return [Part(Style.TITLE, label), Part(Style.CODE, table), Part(Style.NOTE, cut or found.tie)]


def _sentence(found: Measurement) -> str:
    """Such as "15 comments (▲ 25%)" or "Revenue: 1,204.50 (no change)"."""
    if found.value is None:
        return f"{label_of(found)}: no figure"
    phrase, figure = found.metric.phrase, as_figure(found.value, grouped=True)
    words = phrase.split()
    plurals = [n for n, word in enumerate(words) if singular(word.lower()) != word.lower()]
    if found.aggregate == "count" and plurals and not found.metric.label and not _NOT_A_NOUN.match(phrase):
        if found.value == 1:
            words[plurals[0]] = singular(words[plurals[0]].lower())
        text = f"{figure} {' '.join(words)}"
    else:
        text = f"{label_of(found)}: {figure}"
    moved = change(found.value, found.history[-2]) if found.history else ""
    return f"{text} ({moved})" if moved else text


def _mark(found: Measurement) -> str:
    if found.value is None or found.usual is None:
        return ""
    usual = f"{found.usual:,.0f}" if abs(found.usual) >= 10 else f"{float(found.usual):.2g}"
    return f"⚠ unusually {'high' if found.value > found.usual else 'low'} (usually {usual})"


def _chart(found: Measurement, report: Report) -> Chart | None:
    label, period = label_of(found), report.period
    if found.error:
        return None
    if not found.is_number:
        if not found.over_period:
            return chart_of(found.result, label)
        return chart_of(found.result, label, period.heading(report.at), period.span(report.at))
    ticks = tuple(period.tick(span) for span in reversed(period.history(report.at)))
    series = Series(label, tuple(map(as_point, found.history)))
    return (
        Chart(label, period.heading(report.at), ticks, (series,), over_time=True) if found.history else None
    )
