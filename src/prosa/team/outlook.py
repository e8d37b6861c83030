"""What will happen when a verified question is asked again, decided once and said in words."""

from collections.abc import Sequence
from datetime import datetime

from prosa.core.errors import ToolError
from prosa.core.messages import Language, team
from prosa.core.resources import Mark
from prosa.core.team import TeamQuestion
from prosa.presentation.formats import format_value
from prosa.query.sources import Sources
from prosa.team.saved import SavedQuery, now_at
from prosa.team.templates import Template


def queries_of(verified: Mark | TeamQuestion) -> tuple[SavedQuery, ...]:
    if isinstance(verified, TeamQuestion):
        return (SavedQuery(verified.question, verified.database, verified.sql, verified.published_at),)
    return tuple(
        SavedQuery(verified.question, q.database, q.sql, verified.asked_at) for q in verified.queries
    )


def keeps_its_meaning(template: Template, *, by_curator: bool) -> bool:
    """A curator may fix the dates of "Black Friday". Nobody may fix those of "last month"."""
    return template.dates_hold or (by_curator and not template.has_relative_period)


class Outlook:
    def __init__(self, sources: Sources, language: Language) -> None:
        self._sources, self._language = sources, language

    def of_mark(self, mark: Mark, *, half_answer: bool = False) -> Mark:
        if mark.set_aside or not mark.confirmed:
            why = (
                team.SET_ASIDE if mark.set_aside else team.HALF_ANSWER if half_answer else team.NOT_CONFIRMED
            )
            return mark.model_copy(update={"replays": False, "message": why.say(self._language)})
        return mark.model_copy(update=self._foresee(queries_of(mark), by_curator=False))

    def of_team_question(self, published: TeamQuestion) -> TeamQuestion:
        return published.model_copy(update=self._foresee(queries_of(published), by_curator=True))

    def _foresee(self, queries: Sequence[SavedQuery], *, by_curator: bool) -> dict[str, object]:
        language, now = self._language, self._now(queries[0].database)
        try:
            templates = [query.template(now, language) for query in queries]
        except ToolError:
            return {"replays": False, "message": team.SET_ASIDE.say(language)}
        if not all(keeps_its_meaning(template, by_curator=by_curator) for template in templates):
            return {"replays": False, "message": team.DATES_NOT_STATED.say(language)}
        said = [team.WILL_REPLAY.say(language)]
        if not all(template.dates_hold for template in templates):
            day = (queries[0].saved_at or now).astimezone(now.tzinfo).date().isoformat()
            said.append(team.FIXED_DATES.say(language, day=format_value(day, "date", language)))
        elif any(template.has_relative_period for template in templates):
            said.append(team.FOLLOWS_CALENDAR.say(language))
        if parts := [p for p in templates[0].variable_parts if all(p in t.variable_parts for t in templates)]:
            said.append(team.MAY_VARY.say(language, parts=", ".join(f"“{part}”" for part in parts)))
        return {"replays": True, "message": " ".join(said)}

    def _now(self, database: str) -> datetime:
        try:
            return now_at(self._sources.get(database))
        except ToolError:
            # A list of questions must open while their database is down.
            return datetime.now().astimezone()
