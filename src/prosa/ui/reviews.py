"""The curators' page: what went wrong, and the answers that they publish for everyone."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from prosa.core.messages import page
from prosa.core.messages import team_page as words
from prosa.core.team import Review, TeamQuestion
from prosa.language.folding import fold
from prosa.ui import markup
from prosa.ui.result import show_result
from prosa.ui.visit import Visit

Entry = TypeVar("Entry", Review, TeamQuestion)

_MAX_LISTED = 30
_COMMENTS_IN_LIST = 3


def show_reviews(visit: Visit) -> None:
    markup.show_title(visit.say(words.REVIEWS))
    reviews = visit.client.reviews()
    markup.show("hint", visit.say(words.REVIEWS_HINT))
    kinds = {"all": words.ALL_REASONS, **words.REASONS, "published": words.PUBLISHED}
    kind = st.pills(
        visit.say(words.SHOW),
        kinds,
        default="all",
        required=True,
        format_func=lambda kind: visit.say(kinds[kind]),
        key="review_kind",
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        label = visit.say(words.SEARCH_MARKS)
        search = st.text_input(
            label,
            key="review_search",
            type="search",
            placeholder=label,
            live=True,
            label_visibility="collapsed",
        )
        visit.offer(words.NEW_QUESTION, "new_question", "add", visit.open_panel, "editor")
    if kind == "published":
        for published in _listed(visit, visit.client.team_questions(), search):
            _show_published(visit, published)
    else:
        for review in _listed(
            visit, [review for review in reviews if kind in ("all", review.reason)], search
        ):
            _show_review(visit, review)


def _listed(visit: Visit, entries: Sequence[Entry], search: str) -> list[Entry]:
    found = [entry for entry in entries if fold(search) in fold(entry.question)]
    if not found:
        markup.show("quiet", visit.say(words.NOTHING_HERE))
    elif len(found) > _MAX_LISTED:
        markup.show("quiet", visit.say(words.ONLY_THE_FIRST, shown=_MAX_LISTED, count=len(found)))
    return found[:_MAX_LISTED]


def _show_review(visit: Visit, review: Review) -> None:
    times = visit.say(words.ONCE if review.count == 1 else words.TIMES, count=review.count)
    facts = [visit.say(words.REASONS[review.reason]), times, review.database]
    with st.container(key=f"entry_{review.id}", border=True):
        _show_entry(facts, review.question)
        _show_context(visit, review, _COMMENTS_IN_LIST)
        with st.container(horizontal=True):
            visit.offer(words.REVIEW, f"review_{review.id}", "edit", visit.open_panel, "editor", review.id)
            visit.offer(words.DISMISS, f"dismiss_{review.id}", "close", visit.client.close_review, review.id)


def _show_published(visit: Visit, published: TeamQuestion) -> None:
    with st.container(key=f"entry_{published.id}", border=True):
        _show_entry(
            [visit.say(words.PUBLISHED_BY, user=published.published_by), published.database],
            published.question,
        )
        markup.show("quiet" if published.replays else "warning", published.message)
        with st.container(horizontal=True):
            visit.offer(words.EDIT, f"edit_{published.id}", "edit", visit.open_panel, "editor", published.id)
            withdraw = visit.action(visit.client.withdraw, published.id)
            with st.popover(
                visit.say(words.WITHDRAW), type="tertiary", size="small", key=f"offer_withdraw_{published.id}"
            ):
                st.button(
                    visit.say(words.CONFIRM_WITHDRAWAL),
                    f"withdraw_{published.id}",
                    type="primary",
                    on_click=withdraw,
                )


def _show_entry(facts: Sequence[str | None], question: str) -> None:
    st.html(markup.tag("p", "quiet", " · ".join(filter(None, facts))) + markup.tag("h2", "card", question))


def _show_context(visit: Visit, review: Review, comments: int | None = None) -> None:
    if review.earlier:
        markup.show("quiet", visit.say(words.ASKED_BEFORE, questions=" → ".join(review.earlier)))
    for comment in review.comments[:comments]:
        markup.show("comment", comment)


def show_editor(visit: Visit) -> None:
    """For a review, a published question, or a new one."""
    subject = visit.subject

    def find() -> Review | TeamQuestion | None:
        entries: list[Review | TeamQuestion] = [*visit.client.reviews(), *visit.client.team_questions()]
        return next((entry for entry in entries if entry.id == subject), None)

    # Kept, so that another curator's work cannot take away a form that is being filled.
    entry = visit.prepared(find, "entry", subject) if subject else None
    if isinstance(entry, Review):
        _show_context(visit, entry)
        if len(entry.queries) > 1:
            markup.show("warning", visit.say(words.SEVERAL_QUERIES, count=len(entry.queries)))
            for query in entry.queries[:-1]:
                st.code(query.sql, language="sql", wrap_lines=True)
    with st.form("editor", border=False, enter_to_submit=False):
        question = st.text_input(
            visit.say(words.QUESTION), entry.question if entry else "", key=f"asked_{subject}"
        )
        database = visit.databases[0]
        if len(visit.databases) > 1:
            known = (
                visit.databases.index(entry.database) if entry and entry.database in visit.databases else 0
            )
            database = st.selectbox(visit.say(page.DATABASE), visit.databases, known, key=f"source_{subject}")
        sql = st.text_area(
            visit.say(words.SQL), (entry and entry.sql) or "", key=f"sql_{subject}", height=200
        )
        with st.container(horizontal=True):
            running = st.form_submit_button(visit.say(words.RUN), icon=":material/play_arrow:")
            publishing = st.form_submit_button(visit.say(words.PUBLISH), type="primary")
    if (running or publishing) and not sql.strip():
        markup.show("warning", visit.say(words.NEEDS_SQL))
    elif publishing and not question.strip():
        markup.show("warning", visit.say(words.NEEDS_QUESTION))
    elif running:
        show_result(visit, visit.client.try_sql(sql, database), stored=False)
    elif publishing:
        _publish(visit, entry, question, sql, database)


def _publish(
    visit: Visit, entry: Review | TeamQuestion | None, question: str, sql: str, database: str
) -> None:
    published = visit.client.publish(
        question, sql, database, review_id=entry.id if isinstance(entry, Review) else None
    )
    # Under its old wording, the old SQL would go on answering.
    if isinstance(entry, TeamQuestion) and entry.id in {other.id for other in visit.client.team_questions()}:
        visit.client.withdraw(entry.id)
    visit.tell_outcome(visit.say(words.WAS_PUBLISHED, outlook=published.message), good=published.replays)
    visit.open_panel()
    visit.refresh()
    st.rerun()
