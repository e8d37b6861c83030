import pytest

from prosa.core.results import Result, ResultColumn
from prosa.ui.table import table_data


@pytest.mark.parametrize(
    ("column_type", "ascending"),
    [
        ("numeric", ["-Infinity", "-10", "9.99999999999999999999999999999999", "10", "Infinity", "NaN"]),
        ("double precision", [-1e300, 0.5, 2.0, 10.0, "NaN"]),
        ("interval", ["-infinity", "PT-1S", "PT9H", "PT10H", "P29D", "P1M", "P1Y", "infinity"]),
        ("money", ["-$5.00", "$9.00", "$1,000.00"]),
        ("text", ["Álvaro", "ana", "Zé"]),
    ],
)
def test_values_are_ranked_as_what_they_are_and_null_has_no_rank(column_type, ascending):
    rows = [[value] for value in [None, *reversed(ascending)]]
    [column] = table_data(Result(sql="", columns=[ResultColumn(name="v", type=column_type)], rows=rows), "en")
    assert column["ranks"] == [None, *reversed(range(len(ascending)))]
