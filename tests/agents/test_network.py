"""Reaching the provider from inside a company: proxies, private certificates and asked-for pauses."""

import os
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from google.genai.errors import ClientError

from prosa.core.errors import SetupError
from prosa.llm.faults import pause_seconds
from tests.support.postgres import free_port
from tests.support.providers import Reply, ScriptedModel


@pytest.fixture(autouse=True)
def clean_environment(private_home):
    kept = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY") and "SSL_CERT" not in k}
    with patch.dict(os.environ, kept, clear=True):
        yield


def private_certificate(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder()
        .issuer_name(name)
        .subject_name(name)
        .public_key(key.public_key())
        .serial_number(1)
        .not_valid_before(now - day)
        .not_valid_after(now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_a_private_certificate_is_named_and_then_trusted_through_dotenv(start):
    with ScriptedModel([Reply("OK")], tls=private_certificate(Path("ca.pem"))) as model:

        def ping(dotenv):
            os.environ.pop("SSL_CERT_FILE", None)
            Path(".env").write_text(dotenv)
            start(provider=None, **model.settings).application.chat.ping_model()

        with pytest.raises(SetupError, match="certificate is not trusted"):
            ping("")
        with pytest.raises(SetupError, match="no readable file"):
            ping("SSL_CERT_FILE=missing.pem")
        ping("SSL_CERT_FILE=ca.pem")
        assert len(model.requests) == 1


def test_a_proxy_in_dotenv_is_used_unless_the_environment_exempts_the_host(start):
    Path(".env").write_text(f"http_proxy=http://127.0.0.1:{free_port()}\nNO_PROXY=other.example\n")
    with ScriptedModel([Reply("OK")]) as model:
        with pytest.raises(SetupError, match="cannot be reached"):
            start(provider=None, **model.settings).application.chat.ping_model()
        os.environ["NO_PROXY"] = "127.0.0.1"
        start(provider=None, **model.settings).application.chat.ping_model()
        assert len(model.requests) == 1


@pytest.mark.parametrize(("asked", "waited"), [("7s", 7), ("1.5s", 1.5), ("300s", 20)])
def test_the_pause_that_gemini_asks_for_in_its_body_is_kept(asked, waited):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": asked}]
    assert pause_seconds(ClientError(429, {"error": {"code": 429, "details": details}}), 1) == waited
