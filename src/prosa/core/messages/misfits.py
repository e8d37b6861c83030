"""Why a result may not answer its question. The keys are kinds of warning; `words` is a quotation."""

from prosa.core.messages import Sentence

MISFITS: dict[str, Sentence] = {
    "unasked_filter": Sentence(
        "Foi usado um filtro que a pergunta não pede (“{words}”), e pode haver registros de fora.",
        "A filter that the question does not ask for was used (“{words}”), so records may be missing.",
    ),
    "other_metric": Sentence(
        "“{words}” tem uma definição oficial, e este resultado foi calculado de outro jeito.",
        "“{words}” has an official definition, and this result was worked out another way.",
    ),
    "unasked_period": Sentence(
        "O resultado foi limitado a um período que a pergunta não pede.",
        "The result was limited to a period that the question does not ask for.",
    ),
    "unasked_grouping": Sentence(
        "O resultado foi separado em grupos que a pergunta não pede.",
        "The result was broken down into groups that the question does not ask for.",
    ),
    "unasked_limit": Sentence(
        "A lista foi cortada em {words}, o que a pergunta não pede.",
        "The list was cut at {words}, which the question does not ask for.",
    ),
    "absent_value": Sentence(
        "Nenhum registro tem o valor “{words}”, usado como filtro. Ele pode ter outro nome nos dados.",
        "No record has the value “{words}”, which was used as a filter. The data may call it something else.",
    ),
    "loose_match": Sentence(
        "Além de “{words}”, entraram outros valores que só contêm esse texto.",
        "Besides “{words}”, other values that merely contain that text were taken in.",
    ),
    "missing_filter": Sentence(
        "A pergunta diz “{words}”, e o resultado não parece ter sido filtrado por isso.",
        "The question says “{words}”, and the result does not seem to be filtered by that.",
    ),
    "wrong_comparison": Sentence(
        "A condição usada não é bem a que a pergunta pede com “{words}”.",
        "The condition that was used is not quite what the question means by “{words}”.",
    ),
    "unlike_comparison": Sentence(
        "Um valor foi comparado com o maior ou o menor de outra coisa.",
        "A value was compared with the highest or lowest of something else.",
    ),
    "wrong_logic": Sentence(
        "A pergunta diz “{words}”, e as condições usadas parecem dizer outra coisa.",
        "The question says “{words}”, and the conditions that were used seem to say something else.",
    ),
    "wrong_period": Sentence(
        "O período usado não parece ser o da pergunta.",
        "The period that was used does not seem to be the question's.",
    ),
    "wrong_rank": Sentence(
        "A pergunta diz “{words}”, e o resultado não parece trazer essa parte da classificação.",
        "The question says “{words}”, and the result does not seem to hold that part of the ranking.",
    ),
    "missing_grouping": Sentence(
        "A pergunta diz “{words}”, e o resultado não está separado assim.",
        "The question says “{words}”, and the result is not broken down that way.",
    ),
    "missing_figure": Sentence(
        "A pergunta diz “{words}”, e o resultado não parece trazer essa conta.",
        "The question says “{words}”, and the result does not seem to work that out.",
    ),
    "missing_column": Sentence(
        "A pergunta fala de “{words}”, e o resultado não parece levar isso em conta.",
        "The question speaks of “{words}”, and the result does not seem to take that into account.",
    ),
    "other_reading": Sentence(
        "Lida ao pé da letra ({words}), a pergunta dá outro resultado.",
        "Read word for word ({words}), the question gives another result.",
    ),
    "change_requested": Sentence(
        "Nada foi alterado: só posso consultar os dados.", "Nothing was changed: I can only read the data."
    ),
}
