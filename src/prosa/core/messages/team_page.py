"""The words of the page's screens for a team: verdicts, reviews and boards."""

from prosa.core.messages import Sentence

CURATORS_READ = Sentence(
    "Quando uma resposta é avaliada, recusada, falha ou traz um alerta, os curadores da equipe leem as "
    "perguntas, o SQL e o seu comentário. Nunca veem as linhas nem o texto da resposta.",
    "When an answer is judged, declined, fails or has a warning, the team's curators read the questions, the "
    "SQL and your comment. They never see the rows or the answer's text.",
)

RIGHT = Sentence("Certa", "Right")
MARK_TITLE = Sentence("Marcar como certa", "Mark as right")
MARKED_RIGHT = Sentence("Marcada como certa", "Marked as right")
NOT_REPLAYED = Sentence("Certa, mas não será repetida", "Right, but it will not be replayed")
QUESTION_TO_SAVE = Sentence("Pergunta que será guardada", "The question that will be saved")
NEEDS_QUESTION = Sentence("Escreva a pergunta.", "Write the question.")
ASKED_BEFORE = Sentence("Antes dela: {questions}", "Before it: {questions}")
FROM_VERIFIED = Sentence("Consulta já marcada como certa", "A query already marked as right")
MARKS = Sentence("Respostas marcadas como certas", "Answers marked as right")
SEARCH_MARKS = Sentence("Buscar pela pergunta", "Search by question")
CONFIRM = Sentence("Confirmar", "Confirm")
UNMARK = Sentence("Desmarcar", "Unmark")
UNMARKED = Sentence("A marca foi retirada.", "The mark was removed.")

WRONG = Sentence("Está errada", "It is wrong")
MARKED_WRONG = Sentence("Marcada como errada", "Marked as wrong")
WHAT_IS_WRONG = Sentence("O que está errado? (opcional)", "What is wrong? (optional)")
SEND = Sentence("Enviar", "Send")
SENT = Sentence("Enviado aos curadores.", "Sent to the curators.")
TAKE_BACK = Sentence("Retirar a avaliação", "Take it back")

REVIEWS = Sentence("Revisões", "Reviews")
REVIEWS_HINT = Sentence(
    "Perguntas parecidas ficam juntas, as mais comuns primeiro. O que você publica responde a toda a equipe, "
    "com as permissões de cada pessoa.",
    "Like questions are grouped, the commonest first. What you publish answers the whole team, with each "
    "person's own permissions.",
)
SHOW = Sentence("Mostrar", "Show")
ALL_REASONS = Sentence("Todas", "All")
PUBLISHED = Sentence("Publicadas", "Published")
REASONS = {
    "wrong": Sentence("Errada", "Wrong"),
    "declined": Sentence("Recusada", "Declined"),
    "failed": Sentence("Com falha", "Failed"),
    "warned": Sentence("Com alerta", "Warned"),
    "right": Sentence("Certa", "Right"),
}
ONCE = Sentence("1 vez", "once")
TIMES = Sentence("{count} vezes", "{count} times")
NOTHING_HERE = Sentence("Nada por aqui.", "Nothing here.")
ONLY_THE_FIRST = Sentence(
    "As primeiras {shown} de {count}. Use a busca para chegar às outras.",
    "The first {shown} of {count}. Search to reach the others.",
)
REVIEW = Sentence("Revisar", "Review")
DISMISS = Sentence("Dispensar", "Dismiss")
EDIT = Sentence("Editar", "Edit")
WITHDRAW = Sentence("Retirar", "Withdraw")
CONFIRM_WITHDRAWAL = Sentence("Retirar de toda a equipe", "Withdraw from the whole team")
PUBLISHED_BY = Sentence("Publicada por {user}", "Published by {user}")
NEW_QUESTION = Sentence("Nova pergunta", "New question")
EDITOR_TITLE = Sentence("Resposta para a equipe", "An answer for the team")
QUESTION = Sentence("Pergunta", "Question")
SQL = Sentence("SQL", "SQL")
NEEDS_SQL = Sentence("Escreva o SQL.", "Write the SQL.")
SEVERAL_QUERIES = Sentence(
    "Esta resposta teve {count} consultas, e só uma é publicada: confira se ela responde à pergunta inteira.",
    "This answer had {count} queries, and only one is published: check that it answers the whole question.",
)
RUN = Sentence("Rodar", "Run")
PUBLISH = Sentence("Publicar para a equipe", "Publish for the team")
WAS_PUBLISHED = Sentence("Publicada. {outlook}", "Published. {outlook}")

BOARDS = Sentence("Painéis", "Boards")
BOARDS_HINT = Sentence(
    "Fixe respostas em um painel. Cada cartão é calculado na hora, com as permissões de quem o abre.",
    "Pin answers to a board. Each card is computed on the spot, with the permissions of whoever opens it.",
)
BOARD_GONE = Sentence(
    "Este painel foi apagado, ou não foi compartilhado com você.",
    "This board was deleted, or was not shared with you.",
)
EMPTY_BOARD = Sentence(
    "Ainda não há cartões. Em uma resposta, use Fixar.", "There are no cards yet. On an answer, use Pin."
)
OWNED_BY = Sentence("De {user}", "By {user}")
PRIVATE = Sentence("Só seu", "Only yours")
SHARED = Sentence("Compartilhado", "Shared")
COMPUTING = Sentence("Calculando os cartões…", "Computing the cards…")
COMPUTED_AT = Sentence("calculado às {time}", "computed at {time}")
REFRESH = Sentence("Atualizar", "Refresh")

PIN = Sentence("Fixar", "Pin")
PIN_TITLE = Sentence("Fixar em um painel", "Pin to a board")
CARD_TITLE = Sentence("Título do cartão", "The card's title")
NEW_BOARD = Sentence("Novo painel", "New board")
CREATE_AND_PIN = Sentence("Criar e fixar", "Create and pin")
NEEDS_TITLE = Sentence("Escreva um título.", "Write a title.")
PINNED = Sentence("Fixada em “{title}”.", "Pinned to “{title}”.")

SHARE = Sentence("Compartilhar", "Share")
SHARE_HINT = Sentence(
    "Quem abrir vê a pergunta e o SQL, e as linhas que as suas próprias permissões deixarem.",
    "Whoever opens it sees the question and the SQL, and the rows that their own permissions allow.",
)
BY_LINK = Sentence("Qualquer usuário com o link pode abrir", "Any user with the link may open it")
PEOPLE = Sentence("Pessoas", "People")
CHOOSE_PEOPLE = Sentence("Escolha quem o verá na sua lista", "Choose who will see it in their list")

ARRANGE = Sentence("Organizar", "Arrange")
BOARD_TITLE = Sentence("Título do painel", "The board's title")
MOVE_UP = Sentence("Subir", "Move up")
MOVE_DOWN = Sentence("Descer", "Move down")
REMOVE_CARD = Sentence("Remover", "Remove")
CONFIRM_REMOVAL = Sentence("Remover este cartão", "Remove this card")
DELETE_BOARD = Sentence("Apagar painel", "Delete board")
CONFIRM_BOARD_DELETION = Sentence("Apagar este painel de vez", "Delete this board for good")

SUBSCRIBE = Sentence("Receber por e-mail", "Get by e-mail")
SUBSCRIBE_HINT = Sentence(
    "O relatório vai para {email}, calculado com as suas permissões.",
    "The report goes to {email}, computed with your permissions.",
)
FREQUENCY = Sentence("Frequência", "How often")
FREQUENCIES = {
    None: Sentence("Não receber", "Never"),
    "daily": Sentence("Todo dia", "Every day"),
    "weekly": Sentence("Toda segunda-feira", "Every Monday"),
    "monthly": Sentence("Todo dia 1º", "On the first of each month"),
}
NEXT_REPORT = Sentence("próximo e-mail em {day}, às {time}", "next e-mail on {day}, at {time}")
