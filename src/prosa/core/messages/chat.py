"""What the chat says in its own words."""

from prosa.core.messages import Sentence

READING = Sentence("Entendendo a pergunta…", "Reading the question…")
QUERYING = Sentence("Consultando o banco de dados…", "Querying the database…")
WRITING = Sentence("Escrevendo a resposta…", "Writing the answer…")

UNDERSTOOD = Sentence("Entendi assim: {paraphrase}.", "I read it as: {paraphrase}.")
REPLAYED = Sentence(
    "Resposta verificada, com os dados de agora.", "A verified answer, with the data as it is now."
)
NOTED = Sentence("Anotado.", "Noted.")
MODEL_UNSURE = Sentence(
    "O modelo hesitou ao montar esta consulta. Confira o resultado antes de usá-lo.",
    "The model was unsure of this query. Check the result before you use it.",
)
PART_UNANSWERED = Sentence(
    "Não consegui responder a uma parte da pergunta.", "I could not answer one part of the question."
)
ONE_PART_ONLY = Sentence(
    "Este resultado responde só a uma parte da pergunta. Pergunte uma parte de cada vez.",
    "This result answers only one part of the question. Ask one part at a time.",
)
SOME_DATABASE_DOWN = Sentence(
    "Um dos bancos de dados não está disponível agora.", "One of the databases is not available right now."
)
