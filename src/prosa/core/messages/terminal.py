"""What `prosa ask` prints around an answer."""

from prosa.core.messages import Sentence

STARTING = Sentence("Preparando…", "Getting ready…")
NO_ROWS = Sentence("Nenhuma linha.", "No rows.")
ROWS_LEFT_OUT = Sentence(
    "Resultado cortado: estas são as primeiras {shown} linhas. Use --csv para obter todas.",
    "The result is cut: these are the first {shown} rows. Use --csv to get them all.",
)
WARNING = Sentence("Atenção: {message}", "Note: {message}")
REMEMBERED = Sentence("Guardado na memória: {field} = {value}", "Saved to memory: {field} = {value}")
REFERENCE = Sentence("{message} (referência {reference})", "{message} (reference {reference})")
