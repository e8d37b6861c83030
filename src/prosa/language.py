"""Telling Portuguese from English in a short question."""

from prosa.messages import Language
from prosa.text import words

# Only words that belong to one language: "a", "as", "do", "no", "me" and "total" are in both.
_PORTUGUESE = frozenset(
    """
    agora ano anos ao aos bom cada com como da das de dia dos e ela ele em entre essa esse esta estao este eu
    existem foi foram gostaria ha hoje isso lista liste maior maiores mais medio menor menos mes meu minha
    mostra mostre na nao nas nos nossa nosso numero o obrigada obrigado oi ola onde ontem os ou para passado
    pela pelo por pra preciso qtas qtos quais qual quando quanta quantas quantidade quanto quantos que quem
    quero sao sem ser seu soma sua tem temos teve todas todos um uma voce
    """.split()  # noqa: SIM905
)
_ENGLISH = frozenset(
    """
    about all and any are at average be by can count did does each every find from give had has have hello hi
    highest how i in is it last least list lowest many month most much my not now number of on or our please
    return show than thanks that the their there this to today was we were what when where which who whose
    with without year yesterday you
    """.split()  # noqa: SIM905
)
_LETTERS_READ = 2_000


def detect_language(text: str, default: Language) -> Language:
    """The language with more of its common words in the text; `default` when they tie."""
    found = words(text[:_LETTERS_READ])
    lead = sum((word in _PORTUGUESE) - (word in _ENGLISH) for word in found)
    if lead == 0:
        return default
    return "pt-BR" if lead > 0 else "en"
