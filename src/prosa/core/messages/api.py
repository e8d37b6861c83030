"""Why the HTTP API turned a request down."""

from prosa.core.messages import Sentence

SERVER_UNREACHABLE = Sentence("Não foi possível falar com o servidor.", "The server could not be reached.")
NOT_SIGNED_IN = Sentence(
    "O token está ausente, expirou ou foi revogado.", "The token is missing, expired or revoked."
)
LINK_EXPIRED = Sentence(
    "Este link expirou. Volte à conversa e baixe o arquivo de novo.",
    "This link has expired. Go back to the conversation and download the file again.",
)
FOREIGN_ORIGIN = Sentence(
    "Páginas dessa origem não podem usar este servidor.", "Pages of that origin may not use this server."
)
NOT_FOUND = Sentence("Não encontrado.", "Not found.")
WRONG_METHOD = Sentence("Este endereço não aceita esse método.", "This address does not take that method.")
INVALID_REQUEST = Sentence(
    "O pedido é inválido: confira {fields}.", "The request is not valid: check {fields}."
)
BODY_TOO_LARGE = Sentence(
    "O pedido passa do limite de {limit} bytes.", "The request is over the limit of {limit} bytes."
)
QUESTION_TOO_LONG = Sentence(
    "A pergunta passa do limite de {limit} caracteres.",
    "The question is over the limit of {limit} characters.",
)
MEMORY_REFUSED = Sentence(
    "Nada foi salvo. A memória guarda apenas {fields}, cada um com até {limit} caracteres de texto.",
    "Nothing was saved. Memory holds only {fields}, each with up to {limit} characters of text.",
)
TOO_MANY_QUESTIONS = Sentence(
    "Você passou do limite de {limit} perguntas por minuto. Aguarde um pouco.",
    "You are over the limit of {limit} questions a minute. Wait a moment.",
)
BUSY = Sentence(
    "O servidor está ocupado. Tente de novo em instantes.", "The server is busy. Try again in a moment."
)
EXPORT_TOO_LARGE = Sentence(
    "O arquivo passaria do limite de {limit} linhas ou de 2 GB. Filtre ou agrupe a pergunta.",
    "The file would be over the limit of {limit} rows or 2 GB. Filter or group the question.",
)
EXPORT_TOO_LARGE_FOR_EXCEL = Sentence(
    "O resultado não cabe em uma planilha (1.048.575 linhas, 32.767 caracteres por célula). Baixe em CSV.",
    "The result does not fit a worksheet (1,048,575 rows, 32,767 characters a cell). Download it as CSV.",
)
