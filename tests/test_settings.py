from pathlib import Path

import pytest

from prosa.core.errors import SetupError
from prosa.core.settings import Settings

ROOT = Path(__file__).parent.parent
CLEAN = "PG_PASSWORD='a@b/c#d%e $f:ç'\nPROSA_SHARE_ROWS=false\nPROSA_LANG=en_US\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("PROSA_", "export PROSA_").replace("=false", " = False  # privado").encode(),
        f"# comentário\n\nOTHER_PROGRAM=1\nLLM_MODEL=\n{CLEAN}".encode(),
    ],
    ids=["clean", "windows", "shell", "noise"],
)
def test_an_env_file_reads_the_same_however_it_was_saved(content):
    Path(".env").write_bytes(content)
    settings = Settings.load()
    assert settings.secrets() == ["a@b/c#d%e $f:ç"]
    assert (settings.prosa_share_rows, settings.prosa_lang, settings.llm_model) == (False, "en", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"PG_HOST=a\n\nPROSA_SHARE_ROWS: false\n", "line 3, cannot be read"),
        (b"PG_PASSWORD='segredo\n", "line 1, cannot be read"),
        (b"PROSA_SHARE_ROW=false\n", "Did you mean PROSA_SHARE_ROWS"),
        (b"PROSA_SHARE_ROWS=talvez\n", "PROSA_SHARE_ROWS is not valid"),
        (b"PROSA_TIMEZONE=Brasil/Centro\n", "PROSA_TIMEZONE is not valid"),
        (b"PROSA_MAX_ROWS=0\n", "PROSA_MAX_ROWS is not valid"),
    ],
)
def test_a_mistake_is_named_and_never_skipped(content, cause):
    Path(".env").write_bytes(content)
    with pytest.raises(SetupError, match=cause) as failure:
        Settings.load()
    assert "segredo" not in str(failure.value)


def test_the_example_file_is_valid_with_every_line_switched_on():
    example = (ROOT / ".env.example").read_text(encoding="utf-8").splitlines()
    Path(".env").write_text("\n".join(line[1:] for line in example if line[1:2].isupper()))
    assert Settings.load().pg_databases == "shop,clinic"


def test_the_home_folder_is_closed_to_other_users(private_home):
    private_home.mkdir(mode=0o755)
    assert Settings.load().private_home().stat().st_mode & 0o777 == 0o700


def test_a_misspelt_variable_in_the_environment_is_an_error_and_anothers_is_not(monkeypatch):
    for name in ("PROSA_SERVICE_HOST", "PROSA_PORT", "PROSA_TOKEN"):
        monkeypatch.setenv(name, "1")
    assert Settings.load().prosa_share_rows
    monkeypatch.setenv("PROSA_SHARE_ROW", "false")
    with pytest.raises(SetupError, match="Did you mean PROSA_SHARE_ROWS"):
        Settings.load()
