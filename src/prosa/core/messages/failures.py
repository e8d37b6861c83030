"""What users and models are told when something fails. Programs rely on these words."""

from prosa.core.errors import ErrorKind
from prosa.core.messages import Sentence

TOOL_ERRORS: dict[ErrorKind, Sentence] = {
    ErrorKind.UNDEFINED_TABLE: Sentence(
        "A consulta cita uma tabela que não existe.", "The query names a table that does not exist."
    ),
    ErrorKind.UNDEFINED_COLUMN: Sentence(
        "A consulta cita uma coluna que não existe.", "The query names a column that does not exist."
    ),
    ErrorKind.UNDEFINED_FUNCTION: Sentence(
        "A consulta usa uma função ou operação que não existe.",
        "The query uses a function or operation that does not exist.",
    ),
    ErrorKind.SYNTAX: Sentence("A consulta tem um erro de sintaxe.", "The query has a syntax error."),
    ErrorKind.INVALID_QUERY: Sentence(
        "A consulta foi montada de um jeito que o banco não aceita.",
        "The query is put together in a way that the database does not accept.",
    ),
    ErrorKind.INVALID_VALUE: Sentence(
        "A consulta encontrou um valor que não consegue calcular ou converter.",
        "The query met a value that it cannot compute or convert.",
    ),
    ErrorKind.TIMEOUT: Sentence(
        "A consulta demorou mais que o permitido.", "The query took longer than allowed."
    ),
    ErrorKind.TOO_LARGE: Sentence(
        "A consulta ou o seu resultado é maior que o permitido.",
        "The query or its result is larger than allowed.",
    ),
    ErrorKind.REFUSED: Sentence(
        "A consulta foi recusada pelas regras de segurança.",
        "The query was refused by the safety rules.",
    ),
    ErrorKind.PERMISSION: Sentence(
        "Você não tem permissão para ler esses dados.", "You are not allowed to read this data."
    ),
    ErrorKind.UNAVAILABLE: Sentence(
        "O banco de dados não está disponível agora.", "The database is not available right now."
    ),
    ErrorKind.UNKNOWN_DATABASE: Sentence(
        "Escolha um dos bancos de dados disponíveis.", "Choose one of the available databases."
    ),
    ErrorKind.INVALID_ARGUMENTS: Sentence(
        "A ferramenta foi chamada com argumentos inválidos.", "The tool was called with invalid arguments."
    ),
    ErrorKind.NO_ANSWER: Sentence(
        "A pergunta não resultou em uma consulta.", "The question did not lead to a query."
    ),
    ErrorKind.MEMORY: Sentence("Falha ao gravar a memória.", "The memory could not be saved."),
    ErrorKind.UNKNOWN: Sentence(
        "A ferramenta não concluiu; o agente vai tentar outro caminho.",
        "The tool did not finish; the agent will try another way.",
    ),
}

TURN_FAILED = Sentence("Falha ao processar com o agente.", "The agent could not process the question.")
MODEL_FAILED = Sentence("O modelo de IA não deu uma resposta.", "The AI model gave no answer.")
TURN_TOO_LONG = Sentence("A resposta demorou mais que o permitido.", "The answer took longer than allowed.")
STREAM_ENDED_EARLY = Sentence(
    "A conexão foi encerrada sem retornar os dados finais.",
    "The connection was closed before the final data arrived.",
)
MEMORY_NOT_SAVED = TOOL_ERRORS[ErrorKind.MEMORY]

# Only a model reads this one, so it has one language.
CALL_IGNORED = "Chamada ignorada: limite de 8 ferramentas por passo."
