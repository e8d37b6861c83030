import pytest
import tzlocal

from tests.support.postgres import run_sql

MOMENT = (
    "SELECT timestamptz '2026-02-01 01:00+00', extract(month FROM timestamptz '2026-02-01 01:00+00')::int"
)


@pytest.mark.parametrize(
    ("setting", "machine", "zone", "row"),
    [
        ("America/Sao_Paulo", "Asia/Tokyo", "America/Sao_Paulo", ["2026-01-31T22:00:00-03:00", 1]),
        (None, "Asia/Tokyo", "Asia/Tokyo", ["2026-02-01T10:00:00+09:00", 2]),
        (None, "Etc/UTC", "Asia/Kolkata", ["2026-02-01T06:30:00+05:30", 2]),
    ],
)
def test_the_zone_is_the_setting_else_the_machine_else_the_database(
    new_database, open_source, monkeypatch, setting, machine, zone, row
):
    url = new_database()
    [[name]] = run_sql(url, "SELECT current_database()")
    run_sql(url, f"ALTER DATABASE {name} SET TimeZone = 'Asia/Kolkata'")
    run_sql(url, f"ALTER DATABASE {name} SET DateStyle = 'German'")
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: machine)
    database = open_source(url, prosa_timezone=setting).database
    assert (str(database.zone), database.execute(MOMENT).rows) == (zone, [row])
