"""The rules. Each is a function from a `Case` to doubts, whose kinds are in `messages/misfits.py`."""

from collections.abc import Callable, Iterator

from prosa.core.cancellation import CancelledError
from prosa.core.support_log import record_failure
from prosa.crosscheck import columns, figures, groups, intent, logic, metrics, numbers, periods, ranks, values
from prosa.crosscheck.case import Case, Doubt

Rule = Callable[[Case], Iterator[Doubt]]

# What one query has, and should not.
EXCESSES: list[Rule] = [
    intent.requests_to_write,
    values.unasked_values,
    values.loose_matches,
    numbers.unasked_numbers,
    numbers.wrong_comparisons,
    numbers.unconverted_units,
    numbers.unaveraged_thresholds,
    logic.either_for_both,
    logic.misplaced_negations,
    logic.filtered_absences,
    periods.unasked_periods,
    ranks.unasked_limits,
    ranks.ordinals_as_tops,
    ranks.wrong_ends,
    figures.unlike_comparisons,
    groups.unasked_groups,
    groups.repeated_answers,
    values.absent_values,
]
# What the question has, and none of its queries does. They wait for the last query.
OMISSIONS: list[Rule] = [
    values.missing_values,
    numbers.missing_numbers,
    logic.missing_negations,
    periods.wrong_periods,
    ranks.missing_limits,
    groups.missing_groups,
    groups.wrong_time_units,
    metrics.replaced_metrics,
    figures.missing_averages,
    figures.missing_counts,
    figures.missing_subjects,
    columns.missing_columns,
    columns.near_columns,
    columns.missing_flags,
    intent.other_readings,
]


def doubts(case: Case, rules: list[Rule]) -> Iterator[Doubt]:
    for rule in rules:
        try:
            yield from rule(case)
        except CancelledError:
            raise
        except Exception as bug:
            # The rows are there, and are no worse for a check that broke.
            record_failure(f"checking a result for {rule.__name__}", bug, sql=case.result.sql)
