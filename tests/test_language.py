import pytest

from prosa.language.detection import detect_language


@pytest.mark.parametrize(
    "text", ["quantos pedidos temos?", "Média das notas em cada disciplina", "e em 2025?", "orders por city"]
)
def test_portuguese_is_recognised_whatever_the_default(text):
    assert detect_language(text, "en") == "pt-BR"


@pytest.mark.parametrize("text", ["How many clientes are in São Paulo?", "orders by city", "and in 2025?"])
def test_english_is_recognised_also_around_portuguese_names(text):
    assert detect_language(text, "pt-BR") == "en"


@pytest.mark.parametrize("default", ["pt-BR", "en"])
@pytest.mark.parametrize("text", ["", "total", "top 5 notebooks", "2026"])
def test_text_with_no_sign_of_either_takes_the_default(text, default):
    assert detect_language(text, default) == default
