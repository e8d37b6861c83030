"""Results' charts as pictures that need no script and no network."""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from prosa.core.messages import Language
from prosa.core.support_log import record_failure
from prosa.events import ChatResult
from prosa.presentation.charts import fits
from prosa.presentation.drawing import chart_spec

_WIDTH = 660
_SECONDS = 60
# In a process of its own: the JavaScript engine inside can abort, and never gives its memory back.
_DRAW = """
import json, sys, vl_convert
charts = json.load(sys.stdin)
json.dump([vl_convert.vegalite_to_svg(**chart, allowed_base_urls=[]) for chart in charts], sys.stdout)
"""


def chart_svgs(results: Sequence[ChatResult | None], language: Language) -> list[str]:
    """One for each result. It is empty when there is nothing to draw, or drawing failed."""
    charts = {
        place: _arguments(result, language)
        for place, result in enumerate(results)
        if result and result.chart.kind not in ("none", "number") and fits(result.chart, result)
    }
    drawn = dict(zip(charts, _draw(list(charts.values())) if charts else (), strict=False))
    return [drawn.get(place, "") for place in range(len(results))]


def _arguments(result: ChatResult, language: Language) -> dict[str, Any]:
    spec = chart_spec(result, result.chart, language)
    spec |= {"width": _WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
    locale = spec["config"]["locale"]
    return {"vl_spec": spec, "format_locale": locale["number"], "time_format_locale": locale["time"]}


def _draw(charts: list[dict[str, Any]]) -> list[str]:
    command = [sys.executable, "-P", "-c", _DRAW]
    try:
        done = subprocess.run(
            command, input=json.dumps(charts), capture_output=True, text=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        record_failure("charts were not drawn", error, said=getattr(error, "stderr", None))
        return []
    pictures: list[str] = json.loads(done.stdout)
    return pictures
