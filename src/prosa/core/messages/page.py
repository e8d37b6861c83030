"""The words of the page."""

from prosa.core.messages import Sentence

ABOUT = Sentence("**Prosa**: converse com o seu PostgreSQL.", "**Prosa**: talk to your PostgreSQL.")

SIGN_IN_TITLE = Sentence("Entre para conversar com os seus dados", "Sign in to talk to your data")
SIGN_IN_HINT = Sentence(
    "Abra o link que o comando prosa chat mostrou, ou cole o token dado por quem administra o Prosa.",
    "Open the link that the prosa chat command printed, or paste the token that your administrator gave you.",
)
TOKEN = Sentence("Token de acesso", "Access token")
SIGN_IN = Sentence("Entrar", "Sign in")
SIGN_OUT = Sentence("Sair", "Sign out")
TOKEN_REFUSED = Sentence(
    "Este token não é válido, ou deixou de valer.", "This token is not valid, or no longer is."
)
PAGE_FAILED = Sentence("A página encontrou um erro.", "The page ran into an error.")
TRY_AGAIN = Sentence("Tentar de novo", "Try again")
REFERENCE = Sentence("Referência para o suporte: {reference}", "Reference for support: {reference}")
SERVER_AWAY = Sentence(
    "Não foi possível falar com o servidor. Tentando de novo…",
    "The server could not be reached. Trying again…",
)
ACTION_LOST = Sentence(
    "A conexão caiu, e a sua última ação pode não ter chegado. Confira e, se preciso, repita.",
    "The connection dropped, and your last action may not have arrived. Check, and repeat it if need be.",
)
GONE = Sentence("Isto já tinha sido removido.", "This had already been removed.")

NEW_CONVERSATION = Sentence("Nova conversa", "New conversation")
NO_CONVERSATIONS = Sentence("As suas conversas aparecem aqui.", "Your conversations will appear here.")
MORE_CONVERSATIONS = Sentence("Mostrar mais", "Show more")
SEARCH_CONVERSATIONS = Sentence("Buscar nas conversas", "Search conversations")
NO_CONVERSATION_FOUND = Sentence("Nenhuma conversa encontrada.", "No conversation was found.")
TODAY = Sentence("Hoje", "Today")
YESTERDAY = Sentence("Ontem", "Yesterday")
CONVERSATION_MENU = Sentence("Renomear ou apagar conversa", "Rename or delete conversation")
TITLE = Sentence("Título", "Title")
RENAME = Sentence("Renomear", "Rename")
CONVERSATION_GONE = Sentence(
    "Esta conversa foi apagada, ou não é sua.", "This conversation was deleted, or is not yours."
)
CONFIRM_DELETION = Sentence("Apagar esta conversa de vez", "Delete this conversation for good")
CHART_CAPTION = Sentence("{measures} por {labels}", "{measures} by {labels}")
EARLIER_TURNS = Sentence("Mostrar perguntas anteriores ({count})", "Show earlier questions ({count})")
DATABASE = Sentence("Banco de dados", "Database")
ANY_DATABASE = Sentence("Todos", "All")
HELP = Sentence("Ajuda", "Help")

WELCOME = Sentence("O que você quer saber?", "What do you want to know?")
WELCOME_HINT = Sentence(
    "Pergunte em português ou inglês. O Prosa só lê os dados: nada é alterado.",
    "Ask in English or Portuguese. Prosa only reads the data: nothing is changed.",
)
DIRECT_MODE = Sentence(
    "Modo direto: sem modelo de IA, o Prosa responde a perguntas simples.",
    "Direct mode: with no AI model, Prosa answers simple questions.",
)
ASK = Sentence("Pergunte aos seus dados", "Ask your data")
WORKING = Sentence("Lendo a pergunta…", "Reading the question…")
WAITING_ITS_TURN = Sentence("Aguardando a resposta anterior…", "Waiting for the previous answer…")
ELAPSED = Sentence("{status} {seconds} s", "{status} {seconds} s")
TAKING_LONG = Sentence(
    "Está demorando mais que o normal. Você pode aguardar, ou parar e tentar de novo.",
    "This is taking longer than usual. You can wait, or stop and try again.",
)
STOP = Sentence("Parar", "Stop")
STOPPED = Sentence("Resposta interrompida.", "The answer was stopped.")
REMEMBERED = Sentence("Guardei na memória. {field}: {value}", "Saved to memory. {field}: {value}")
TOPIC_REMEMBERED = Sentence("Último tema guardado na memória", "Last topic saved to memory")

CHART = Sentence("Gráfico", "Chart")
CHART_COLUMNS = Sentence("Colunas", "Columns")
CHART_X = Sentence("Por", "By")
CHART_SERIES = Sentence("Uma cor para cada", "A colour for each")
CHART_Y = Sentence("Valores", "Values")
CHART_DOES_NOT_FIT = Sentence(
    "Essas colunas não formam esse gráfico.", "Those columns do not make that chart."
)
CHART_KINDS = {
    "number": Sentence("Número", "Number"),
    "bar": Sentence("Barras", "Bars"),
    "stacked": Sentence("Empilhadas", "Stacked"),
    "line": Sentence("Linha", "Line"),
    "share": Sentence("Pizza", "Pie"),
    "scatter": Sentence("Dispersão", "Scatter"),
    "heatmap": Sentence("Mapa de calor", "Heat map"),
    "waterfall": Sentence("Cascata", "Waterfall"),
    "none": Sentence("Só tabela", "Table only"),
}
NO_ROWS = Sentence("Nenhuma linha", "No rows")
ONE_ROW = Sentence("1 linha", "1 row")
ROWS = Sentence("{count} linhas", "{count} rows")
ROWS_CUT = Sentence(
    "Há mais linhas: a tabela mostra só as primeiras {count}. Baixe o CSV ou o XLSX para ter todas.",
    "There are more rows: the table shows only the first {count}. Download the CSV or XLSX to get them all.",
)
SHOW_SQL = Sentence("Ver o SQL", "Show the SQL")
PREPARING_FILE = Sentence("Preparando o arquivo…", "Preparing the file…")

TABLES = Sentence("Tabelas e colunas", "Tables and columns")
SEARCH_TABLES = Sentence("Buscar tabela ou coluna", "Search for a table or column")
METRIC = Sentence("métrica", "metric")
NO_TABLES = Sentence("Nenhuma tabela encontrada.", "No table was found.")
MORE_TABLES = Sentence(
    "E mais {count}. Use a busca para chegar a elas.", "And {count} more. Search to reach them."
)

MEMORY = Sentence("O que o Prosa guarda sobre você", "What Prosa keeps about you")
MEMORY_HINT = Sentence(
    "Estes cinco campos ajustam as respostas. Além deles, ficam guardadas as suas conversas, as respostas "
    "que você marcou como certas e um registro de auditoria das perguntas.",
    "These five fields shape the answers. Besides them, Prosa keeps your conversations, the answers that "
    "you marked as right and an audit trail of questions.",
)
MEMORY_FIELDS = {
    "nome_tratamento": Sentence("Como chamar você", "What to call you"),
    "cargo": Sentence("Cargo", "Job title"),
    "estilo_resposta": Sentence("Estilo de resposta", "Answer style"),
    "preferencias": Sentence("Preferências", "Preferences"),
    "ultimo_tema": Sentence("Último tema", "Last topic"),
}
SAVE = Sentence("Salvar", "Save")
SAVED = Sentence("Memória salva.", "Memory saved.")
ERASE_MEMORY = Sentence("Apagar os cinco campos", "Erase all five")
CONFIRM_ERASURE = Sentence("Apagar a memória de vez", "Erase the memory for good")
ERASED = Sentence("Memória apagada.", "Memory erased.")
MEMORY_TOO_LONG = Sentence(
    "Nada foi salvo: o campo “{field}” passa de {limit} caracteres.",
    "Nothing was saved: the field “{field}” is over {limit} characters.",
)
