"""Verified answers, reviews, boards and their reports."""

from prosa.core.messages import Sentence

WILL_REPLAY = Sentence(
    "Em qualquer conversa, esta pergunta rodará esta mesma consulta, com os dados do momento.",
    "In any conversation, this question will run this same query, on the data of the moment.",
)
MAY_VARY = Sentence(
    "Pode valer também trocando {parts}.", "It may also hold with something else for {parts}."
)
FOLLOWS_CALENDAR = Sentence("O período acompanha o calendário.", "The period moves with the calendar.")
CHECK_IT_IS_WHOLE = Sentence(
    "Ela veio no meio de uma conversa: confira se diz tudo sozinha, inclusive os filtros de antes.",
    "It came in mid-conversation: check that it says everything by itself, earlier filters included.",
)
NOT_CONFIRMED = Sentence(
    "Não será repetida enquanto você não confirmar a pergunta inteira que ela responde.",
    "It will not be replayed until you confirm the whole question that it answers.",
)
HALF_ANSWER = Sentence(
    "Não será repetida: a resposta cobre só parte da pergunta. Deixe na pergunta só a parte respondida.",
    "It will not be replayed: the answer covers only part of the question. Keep only the answered part.",
)
DATES_NOT_STATED = Sentence(
    "Não será repetida: a consulta fixa datas que a pergunta não diz. Escreva o período na pergunta.",
    "It will not be replayed: the query fixes dates that the question does not give. Name the period.",
)
SET_ASIDE = Sentence(
    "Não é mais repetida: a consulta deixou de funcionar.",
    "It is no longer replayed: its query stopped running.",
)
FIXED_DATES = Sentence(
    "A consulta usa datas fixas, escolhidas em {day}: elas não acompanham o calendário.",
    "The query uses fixed dates, chosen on {day}: they do not move with the calendar.",
)
ADAPTED = Sentence(
    "Adaptada de uma resposta verificada, com {changes} e os dados de agora.",
    "Adapted from a verified answer, with {changes} and the data as it is now.",
)
WITHOUT_CONTEXT = Sentence(
    "Ela não leva em conta as perguntas anteriores.", "It takes no account of the earlier questions."
)
BETWEEN = Sentence("{first} a {last}", "{first} to {last}")
SINCE = Sentence("datas desde {first}", "dates from {first}")
UNTIL = Sentence("datas até {last}", "dates up to {last}")

CURATORS_ONLY = Sentence("Só curadores podem fazer isso.", "Only curators can do this.")
OWNER_ONLY = Sentence("Só quem criou o painel pode alterá-lo.", "Only the board's owner can change it.")
UNKNOWN_USERS = Sentence(
    "Nada foi alterado. Não há usuário com o nome {names}.",
    "Nothing changed. There is no user named {names}.",
)
BOARD_FULL = Sentence("Um painel tem no máximo {limit} cartões.", "A board holds at most {limit} cards.")
CARD_FAILED = Sentence("Não foi possível calcular este cartão.", "This card could not be computed.")
NO_MAIL_SERVER = Sentence(
    "O envio de e-mails não está configurado. Fale com o administrador.",
    "Sending e-mail is not set up. Ask the administrator.",
)
NO_ADDRESS = Sentence(
    "Você não tem e-mail cadastrado. Peça ao administrador.",
    "You have no e-mail address on record. Ask the administrator.",
)
DELIVERY_FAILURES = {
    "no_address": NO_ADDRESS,
    "unreachable": Sentence(
        "O servidor de e-mail não aceitou o último relatório. Haverá nova tentativa em breve.",
        "The mail server did not take the last report. It will be tried again soon.",
    ),
    "refused": Sentence(
        "O servidor de e-mail recusou o último relatório. Fale com o administrador.",
        "The mail server refused the last report. Ask the administrator.",
    ),
    "unconfirmed": Sentence(
        "O servidor de e-mail não confirmou a entrega do último relatório.",
        "The mail server did not confirm that it took the last report.",
    ),
    "not_computed": Sentence(
        "O último relatório não pôde ser calculado. Haverá nova tentativa em breve.",
        "The last report could not be computed. It will be tried again soon.",
    ),
}

COMPUTED = Sentence("Calculado em {moment} para {user}.", "Computed on {moment} for {user}.")
COMPUTED_FOR_OWNER = Sentence("Calculado em {moment}.", "Computed on {moment}.")
NO_CARDS = Sentence("Este painel não tem cartões.", "This board has no cards.")
WHY_THIS_MAIL = Sentence(
    "O relatório com os gráficos está em anexo. Para deixar de recebê-lo, cancele a assinatura no painel.",
    "The report with its charts is attached. To stop getting it, unsubscribe on the board.",
)
