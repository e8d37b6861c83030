"""These use the real model, and download it once (471 MB) into the Hugging Face cache."""

import json
import threading
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer

from prosa.catalog.describe import describe
from prosa.catalog.search import preparation
from prosa.catalog.search.encoder import Encoder
from prosa.catalog.search.model_files import download_model, find_model
from prosa.catalog.search.pieces import Pieces
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from tests.support.commands import run_prosa
from tests.support.postgres import create_database, run_sql
from tests.support.programs import skip_outside_ci
from tests.support.waiting import wait_until

pytestmark = pytest.mark.timeout(1800)

# From sentence-transformers 6.3.0 on torch 2.13.0: `encode(texts, normalize_embeddings=True)`.
REFERENCE = json.loads((Path(__file__).parent / "reference_vectors.json").read_text(encoding="utf-8"))
NAMES = """anchors bakeries balloons bridges candles castles clouds deserts dragons earthquakes engines
    feathers forests gardens glaciers hammers helmets islands jewels kitchens ladders lighthouses mirrors
    needles oceans pillows rockets shoes towers umbrellas volcanoes wheels windows"""
CATALOG = "".join(
    f"CREATE TABLE {name}(id int, label text, weight numeric, seen date);" for name in NAMES.split()
)
# Neither the glossary nor the spelling leads from this to `earthquakes`.
QUESTION = "quantos terremotos houve?"


@pytest.fixture(scope="module")
def model():
    try:
        return find_model(Settings.load(prosa_encoder_path=None)) or download_model(show_progress=False)
    except SetupError as error:
        return skip_outside_ci(str(error))


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, CATALOG)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the encoder is given from now on."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, batch: texts.extend(batch) or encode(self, batch))
    return texts


@pytest.fixture
def hub(monkeypatch, model):
    """Stands for an empty Hugging Face cache, and lists the downloads into it."""
    downloads = []
    monkeypatch.setattr(preparation, "_download_tried", threading.Lock())
    monkeypatch.setattr(preparation, "find_model", lambda _settings: model if downloads else None)
    monkeypatch.setattr(preparation, "download_model", lambda show_progress: downloads.append(model))
    return downloads


def best(knowledge, question=QUESTION, **settings):
    return describe(knowledge, Settings.load(**settings), question, limit=1).tables[0].name


def test_the_vectors_are_the_reference_implementations_alone_or_in_a_batch(model):
    encoder, texts = Encoder(model), list(REFERENCE)
    expected = np.array(list(REFERENCE.values()))
    np.testing.assert_allclose(encoder.encode(texts * 5), np.tile(expected, (5, 1)), atol=5e-4)
    np.testing.assert_allclose(encoder.encode(texts[1:2]), expected[1:2], atol=5e-4)


def test_texts_are_cut_as_by_the_whole_vocabulary(model):
    whole, pieces = Tokenizer.from_file(str(model / "tokenizer.json")), Pieces(model / "tokenizer.json")
    whole.enable_truncation(64)
    awkward = [
        "",
        " ",
        "ＦＵＬＬ ﬁm ½",
        "売上高の合計 🙂 \U00013000\U00013001x",
        "a" * 300,
        "ação\u0301\t\x00fim",
        NAMES * 3,
    ]
    for text in [*REFERENCE, *NAMES.split(), *awkward]:
        assert pieces.ids(text) == whole.encode(text).ids, text


def test_search_is_lexical_while_the_index_is_built_and_then_crosses_languages(
    open_source, url, model, monkeypatch
):
    knowledge, go_on, encode = open_source(url).knowledge(OWNER), threading.Event(), Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *arguments: go_on.wait(60) and encode(*arguments))
    assert best(knowledge, prosa_encoder_path=model) != "earthquakes"
    go_on.set()
    assert wait_until(lambda: best(knowledge, prosa_encoder_path=model) == "earthquakes", 120)
    assert best(knowledge, "terremotos \ud800\x00 " * 5000, prosa_encoder_path=model) == "earthquakes"


def test_after_prosa_index_the_first_question_uses_it_and_only_changes_are_encoded(
    open_source, new_database, model, encoded, private_home
):
    url = new_database(CATALOG)
    done = run_prosa("index", "--db", f"things={url}", env={"PROSA_ENCODER_PATH": str(model)})
    assert (done.returncode, done.stdout, done.stderr) == (0, "things: 33 tables indexed.\n", "")
    run_sql(url, "CREATE TABLE butterflies(id int)")
    assert best(open_source(url).knowledge(OWNER), "borboletas", prosa_encoder_path=model) == "butterflies"
    assert set(encoded) == {"butterflies", "butterflies: id", "borboletas"}
    cache = private_home / "table-search.db"
    assert b"earthquakes" not in cache.read_bytes()
    assert cache.stat().st_mode & 0o077 == 0


def test_a_large_catalog_with_a_chat_model_starts_one_announced_download(open_source, url, hub, capsys):
    knowledge = open_source(url).knowledge(OWNER)
    assert wait_until(lambda: best(knowledge, llm_model="gpt", prosa_schema_tokens=500) == "earthquakes", 120)
    printed = capsys.readouterr()
    assert (len(hub), printed.out, printed.err.count("471 MB")) == (1, "", 1)


@pytest.mark.parametrize("settings", [{"prosa_schema_tokens": 500}, {"llm_model": "gpt"}])
def test_nothing_is_downloaded_with_no_chat_model_or_for_a_schema_that_fits(
    open_source, url, hub, capsys, settings
):
    best(open_source(url).knowledge(OWNER), **settings)
    assert (hub, capsys.readouterr().err) == ([], "")


def test_a_finished_download_removes_the_parts_of_interrupted_ones(tmp_path, monkeypatch):
    (tmp_path / "blobs").mkdir()
    for name in ("weights", "weights.1a2b.incomplete"):
        (tmp_path / "blobs" / name).touch()
    snapshot = tmp_path / "snapshots" / "main"
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _model, name, **_: snapshot / name)
    assert download_model(show_progress=False) == snapshot
    assert [path.name for path in (tmp_path / "blobs").iterdir()] == ["weights"]


def test_a_damaged_cache_leaves_search_lexical_and_is_logged(open_source, url, model, private_home, caplog):
    private_home.mkdir()
    (private_home / "table-search.db").write_text("not a database" * 100)
    assert best(open_source(url).knowledge(OWNER), "towers", prosa_encoder_path=model) == "towers"
    assert "Delete it and run prosa index" in caplog.text


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"PROSA_ENCODER_PATH": "."}, "lacks config.json"),
        (
            {"PROSA_ENCODER_PATH": "", "HF_HUB_CACHE": "empty", "HF_HUB_OFFLINE": "1"},
            "could not be downloaded",
        ),
    ],
)
def test_prosa_index_names_the_cause_when_there_is_no_model(url, env, cause):
    done = run_prosa("index", "--db", url, env=env)
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]


def test_prosa_index_needs_no_model_for_a_small_database(new_database):
    done = run_prosa("index", "--db", new_database("CREATE TABLE a(id int)"))
    assert done.returncode == 0
    assert "too few to need an index" in done.stdout
