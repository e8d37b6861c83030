"""What is said of the notes' definitions beside a result."""

from prosa.core.messages import Sentence

USED = Sentence("Definições usadas: {names}", "Definitions used: {names}")
FILTER_OF = Sentence("filtro de {name}", "filter on {name}")
SHOW = Sentence("Ver as definições", "Show the definitions")
AS_RUN = Sentence(
    "O SQL executado, com as definições aplicadas:", "The SQL that ran, with the definitions applied:"
)
