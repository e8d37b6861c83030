"""The team's verified questions as a pack, with their SQL as the key."""

from contextlib import closing
from datetime import datetime

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.evaluate.pack import Pack, Question
from prosa.store import open_store
from prosa.team.outlook import keeps_its_meaning, queries_of


def team_pack(settings: Settings) -> Pack:
    """The key of "last month" is today's. A question whose key went out of date is left out."""
    with closing(open_store(settings)) as store:
        published = store.verified.of_team()
    now, language, questions = datetime.now().astimezone(settings.prosa_timezone), settings.prosa_lang, []
    for verified in reversed(published):
        [query] = queries_of(verified)
        template = query.template(now, language)
        if keeps_its_meaning(template, by_curator=True) and (
            key := template.fill(query.question, now.date())
        ):
            questions.append(
                Question(
                    id=verified.id[:8],
                    question=query.question,
                    gold=[key.sql],
                    db=query.database,
                    category=query.database,
                )
            )
    if not questions:
        raise SetupError("The team has no verified question. A curator publishes them: see docs/team.md.")
    return Pack(settings.prosa_home / "evaluations", questions, [])
