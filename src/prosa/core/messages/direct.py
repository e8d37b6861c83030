"""What the direct engine says: how it read a question, or why it could not."""

from prosa.core.messages import Sentence

UNKNOWN_WORDS = Sentence("Não entendi {words}.", "I did not understand {words}.")
NOT_UNDERSTOOD = Sentence(
    "Reconheci as palavras, mas não tenho certeza do que a pergunta pede.",
    "I know the words, but I am not sure what the question asks for.",
)
UNSURE = Sentence("Prefiro confirmar antes de responder.", "I would rather check before I answer.")
DID_YOU_MEAN = Sentence("Você quis dizer…?", "Did you mean…?")
SEVERAL_DATABASES = Sentence(
    "A pergunta serve para mais de um banco de dados: {databases}. Diga em qual.",
    "The question fits more than one database: {databases}. Say which one.",
)
TOO_LONG = Sentence(
    "A pergunta é longa demais para ser respondida sem um modelo.",
    "The question is too long to be answered without a model.",
)
READ_ONLY = Sentence(
    "Eu só consulto os dados; não posso alterá-los.", "I only read the data; I cannot change it."
)
STILL_READING = Sentence(
    "Ainda estou lendo o banco de dados. Pergunte de novo em alguns segundos.",
    "I am still reading the database. Ask again in a few seconds.",
)
GREETING = Sentence("Faça uma pergunta sobre os seus dados.", "Ask a question about your data.")
SUGGESTIONS = Sentence("Posso responder, por exemplo:", "I can answer, for example:")
NEEDS_MODEL = Sentence(
    "Sem um modelo de linguagem, respondo só a perguntas simples. Para as demais, defina LLM_MODEL "
    "(como provedor/modelo) e a chave do provedor no arquivo .env.",
    "Without a language model I answer only simple questions. For the rest, set LLM_MODEL "
    "(as provider/model) and the provider's key in the .env file.",
)
IN_DATABASE = Sentence("{question} em {database}", "{question} in {database}")

# The pieces of a paraphrase. The engine can read most of what they make, so they serve as suggestions too.
AND = Sentence(" e ", " and ")
OR = Sentence(" ou ", " or ")
OF = Sentence("{part} de {whole}", "{part} of {whole}")
AGE = Sentence("idade", "age")
PER = Sentence("{figures} por {groups}", "{figures} by {groups}")
WITH = Sentence("com {condition}", "with {condition}")
WITHOUT = Sentence("sem {condition}", "without {condition}")
VIA = Sentence("{question}, via {table}", "{question}, via {table}")
DISTINCT = Sentence("sem repetir", "without repeats")
TOP = Sentence("top {count} {things} por {key}", "top {count} {things} by {key}")
RANKING = Sentence("ranking de {things} por {key}", "ranking of {things} by {key}")
HIGHEST = Sentence("{thing} com maior {key}", "{thing} with the highest {key}")
LOWEST = Sentence("{thing} com menor {key}", "{thing} with the lowest {key}")
SORTED = Sentence("em ordem de {key}", "sorted by {key}")
DESCENDING = Sentence("do maior para o menor", "from highest to lowest")
ASCENDING = Sentence("do menor para o maior", "from lowest to highest")
AVERAGE_PER = Sentence("média de {things} por {group}", "average number of {things} per {group}")
THE_FIGURE = {
    "avg": Sentence("a média", "the average"),
    "max": Sentence("o máximo", "the maximum"),
    "min": Sentence("o mínimo", "the minimum"),
}
NO = Sentence("não {field}", "not {field}")
DENIED = Sentence("{field} não {test}", "{field} not {test}")
FILLED = Sentence("{field} preenchido", "{field} filled in")
EMPTY = Sentence("{field} em branco", "{field} empty")
DIFFERENT = Sentence("{field} diferente de {value}", "{field} other than {value}")
UNITS = {
    "day": Sentence("dia", "day"),
    "week": Sentence("semana", "week"),
    "month": Sentence("mês", "month"),
    "quarter": Sentence("trimestre", "quarter"),
    "half": Sentence("semestre", "half"),
    "year": Sentence("ano", "year"),
    "weekday": Sentence("dia da semana", "day of the week"),
}
FUNCTIONS = {
    "count": Sentence("número de {}", "number of {}"),
    "sum": Sentence("soma de {}", "sum of {}"),
    "avg": Sentence("média de {}", "average {}"),
    "min": Sentence("mínimo de {}", "minimum {}"),
    "max": Sentence("máximo de {}", "maximum {}"),
    "median": Sentence("mediana de {}", "median {}"),
}
OPERATORS = {
    "in": Sentence("igual a {}", "equal to {}"),
    "<": Sentence("menor que {}", "less than {}"),
    "<=": Sentence("menor ou igual a {}", "at most {}"),
    ">": Sentence("maior que {}", "greater than {}"),
    ">=": Sentence("maior ou igual a {}", "at least {}"),
    "between": Sentence("entre {} e {}", "between {} and {}"),
    "contains": Sentence("contendo {}", "containing {}"),
    "starts": Sentence("começando com {}", "starting with {}"),
    "ends": Sentence("terminando com {}", "ending with {}"),
    "during": Sentence("em {}", "in {}"),
    "since": Sentence("a partir de {}", "since {}"),
    "before": Sentence("antes de {}", "before {}"),
}
