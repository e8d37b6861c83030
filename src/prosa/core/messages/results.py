"""A result in words: its title, and sentences about its rows."""

from prosa.core.messages import Sentence

AND = Sentence(" e ", " and ")
BY = Sentence("{measures} por {labels}", "{measures} by {labels}")
QUARTER = Sentence("{number}º tri.", "Q{number}")
NOTHING = Sentence("Nada foi encontrado.", "Nothing was found.")
RESULT = Sentence("Resultado", "Result")
NO_VALUE = Sentence("sem valor", "no value")
CUT = Sentence(
    "Estas são as primeiras {count} linhas; há mais.", "These are the first {count} rows; there are more."
)
HIGHEST = Sentence(
    "Em {measure}, o primeiro lugar é de {name}, com {value}.",
    "{name} comes first in {measure}, with {value}.",
)
LOWEST = Sentence(
    "Em {measure}, o menor valor é de {name}: {value}.", "{name} is lowest in {measure}, with {value}."
)
NEXT = Sentence("Depois: {others}.", "Next: {others}.")
OVER_TIME = Sentence(
    "{measure} foi de {first} ({start}) a {last} ({end}).",
    "{measure} went from {first} ({start}) to {last} ({end}).",
)
PEAK = Sentence(
    "O maior valor foi {high} ({high_at}), e o menor, {low} ({low_at}).",
    "The highest was {high} ({high_at}), and the lowest {low} ({low_at}).",
)
FEW = Sentence("Encontrei {count}: {rows}.", "I found {count}: {rows}.")
MANY = Sentence("Encontrei {count}, a começar por {rows}.", "I found {count}, starting with {rows}.")
IN_TABLE = Sentence(
    "Encontrei {count} resultados; estão na tabela.", "I found {count} results; see the table."
)
REDRAWN = Sentence("Aqui está, com os dados de agora.", "Here it is, with the data as it is now.")
CHART_DOES_NOT_FIT = Sentence(
    "Esse tipo de gráfico não serve para este resultado.", "That kind of chart does not fit this result."
)

ABOUT_SHEET = Sentence("Sobre", "About")
QUESTION = Sentence("Pergunta", "Question")
DATE = Sentence("Data", "Date")
