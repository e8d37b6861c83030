import signal

import pytest

from prosa.cli import main


def test_an_unexpected_failure_is_one_line_that_points_at_the_log(monkeypatch, private_home):
    def fail():
        raise RuntimeError("marcador sk-uma-chave")

    monkeypatch.setenv("OPENAI_API_KEY", "sk-uma-chave")
    monkeypatch.setattr(main, "build_app", fail)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit) as ending:
        main.main()
    log = private_home / "support.log"
    assert ending.value.code.endswith(f"in {log}.")
    assert "marcador" not in ending.value.code
    assert "marcador ***" in log.read_text()
