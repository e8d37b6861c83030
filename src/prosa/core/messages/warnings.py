"""Why a result may be wrong, in words for someone who reads no SQL. The keys are the warnings' kinds."""

from prosa.core.messages import Sentence

WARNINGS: dict[str, Sentence] = {
    "inflated_by_join": Sentence(
        "Um total, média ou contagem pode estar errado: o mesmo registro entrou mais de uma vez na conta.",
        "A total, average or count may be wrong: the same record was counted more than once.",
    ),
    "repeated_rows": Sentence(
        "O mesmo registro aparece mais de uma vez nesta lista.",
        "The same record appears more than once in this list.",
    ),
    "empty_counted_as_one": Sentence(
        "Quem não tem nenhum registro pode ter sido contado como se tivesse um.",
        "Those with no record at all may have been counted as having one.",
    ),
    "count_always_one": Sentence(
        "Cada registro foi contado sozinho, e por isso toda contagem dá um.",
        "Each record was counted on its own, so every count comes to one.",
    ),
    "value_spelling": Sentence(
        "Um texto procurado está escrito de outro jeito nos dados, e pode haver registros de fora.",
        "A text that was looked for is written differently in the data, so records may have been missed.",
    ),
    "value_elsewhere": Sentence(
        "Um texto foi procurado num campo em que não aparece, mas existe em outro.",
        "A text was looked for in a field that does not have it, though another field does.",
    ),
    "last_day_cut": Sentence(
        "O último dia do período ficou de fora: a conta parou à zero hora desse dia.",
        "The last day of the period was left out: the figures stop at the start of that day.",
    ),
    "ambiguous_date": Sentence(
        "O dia e o mês de uma data podem ter sido trocados.",
        "The day and the month of a date may have been swapped.",
    ),
    "impossible_filter": Sentence(
        "Nenhum registro poderia atender ao filtro usado, sejam quais forem os dados.",
        "No record could pass the filter that was used, whatever the data.",
    ),
    "integer_division": Sentence(
        "Uma divisão perdeu as casas decimais, e o número pode estar abaixo do real.",
        "A division lost its decimals, so the number may be lower than the real one.",
    ),
    "numbers_as_text": Sentence(
        "Números guardados como texto foram postos em ordem alfabética, em que 9 vem depois de 10.",
        "Numbers kept as text were put in alphabetical order, in which 9 comes after 10.",
    ),
    "null_ranked_first": Sentence(
        "Registros sem valor ficaram no topo da classificação, à frente dos maiores.",
        "Records with no value came top of the ranking, ahead of the highest.",
    ),
    "not_in_null": Sentence(
        "Um valor em branco numa lista de exclusão fez com que tudo fosse excluído.",
        "A blank value in a list of exclusions caused everything to be excluded.",
    ),
    "unrelated_join": Sentence(
        "Os dados foram cruzados por campos que não parecem ter relação, e podem estar trocados.",
        "The data was matched on fields that seem unrelated, so records may be mixed up.",
    ),
    "deleted_rows": Sentence(
        "Registros marcados como excluídos entraram no resultado.",
        "Records marked as deleted were included.",
    ),
    "filter_skipped": Sentence(
        "Registros que as definições mandam deixar de fora podem ter entrado no resultado.",
        "Records that the definitions leave out may have been included.",
    ),
    "mixed_kinds": Sentence(
        "Registros de tipos diferentes, com o mesmo número, podem ter sido tratados como um só.",
        "Records of different kinds that share a number may have been taken for the same one.",
    ),
    "date_form": Sentence(
        "Uma data está guardada num formato diferente do que foi usado, e o período pode estar errado.",
        "A date is stored in another form than the one that was used, so the period may be wrong.",
    ),
    "utc_as_local": Sentence(
        "Horários guardados em UTC foram lidos como hora local, e alguns podem ter caído no dia errado.",
        "Times stored in UTC were read as local time, so some may have fallen on the wrong day.",
    ),
    "inexact_number": Sentence(
        "Números guardados de forma aproximada podem ter ficado fora de um filtro ou alterado uma soma.",
        "Numbers stored as approximations may have been missed by a filter, or have shifted a total.",
    ),
    "missing_key": Sentence(
        "Foi usado um campo que nenhum registro tem.", "A field was used that no record has."
    ),
    "unchecked": Sentence(
        "Havia uma dúvida sobre este resultado, e não deu tempo de conferi-la nos dados.",
        "There was a doubt about this result, and no time to check it against the data.",
    ),
    "missing_join": Sentence(
        "Faltou dizer como dois conjuntos de dados se ligam, e tudo foi combinado com tudo.",
        "Nothing says how two sets of data are linked, so everything was paired with everything.",
    ),
}

STORED_AS = Sentence(
    "Procurado: {written}. Nos dados: {stored}.", "Looked for: {written}. In the data: {stored}."
)
