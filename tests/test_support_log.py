import logging

from prosa.core.support_log import keep_secret, open_support_log, record_failure


def test_the_log_has_the_cause_under_its_reference_and_no_secret(tmp_path):
    open_support_log(tmp_path)
    keep_secret(["sk-chave/secreta"])
    error = RuntimeError("401 for sk-chave/secreta at postgresql://ana:outra-senha@127.0.0.1/loja")
    reference = record_failure("a turn failed", error, sql="SELECT segredo FROM nada")
    logging.getLogger("some.library").warning("GET /?key=sk-chave%2Fsecreta")

    log = tmp_path / "support.log"
    text = log.read_text()
    assert f"[{reference}] a turn failed sql='SELECT segredo FROM nada'" in text
    assert "401 for *** at postgresql://ana:***@127.0.0.1/loja" in text
    assert "GET /?key=***" in text
    assert log.stat().st_mode & 0o777 == 0o600
