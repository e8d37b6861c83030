"""A result's chart as a picture that needs no script and no network."""

from prosa.core.messages import Language
from prosa.events import ChatResult
from prosa.presentation.charts import fits
from prosa.presentation.drawing import chart_spec

_WIDTH = 660


def chart_svg(result: ChatResult, language: Language) -> str:
    """Empty when there is nothing to draw."""
    if result.chart.kind in ("none", "number") or not fits(result.chart, result):
        return ""
    import vl_convert

    spec = chart_spec(result, result.chart, language)
    spec |= {"width": _WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
    locale = spec["config"]["locale"]
    return vl_convert.vegalite_to_svg(
        spec, format_locale=locale["number"], time_format_locale=locale["time"], allowed_base_urls=[]
    )
