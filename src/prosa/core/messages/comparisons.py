"""The words of a comparison, and of an explained change."""

from prosa.core.messages import Sentence

CHANGE = Sentence("{reading}, contra {before}", "{reading}, against {before}")
RATIO = Sentence("{part}, como percentual de {whole}", "{part}, as a percentage of {whole}")
TREND = Sentence("{reading}, contra o período anterior", "{reading}, against the period before")
YEARLY_TREND = Sentence("{reading}, contra um ano antes", "{reading}, against a year before")
IN_EACH = Sentence("{reading}, em cada {group}", "{reading}, in each {group}")
WHY = Sentence("onde mudou {reading}, contra {before}", "where {reading} changed, against {before}")
STRETCH = Sentence("{first} a {last}", "{first} to {last}")
SAME_STRETCH = Sentence(
    "O período ainda não terminou, então comparei {after} com {before}.",
    "The period is not over yet, so I compared {after} with {before}.",
)
UNFINISHED = Sentence(
    "Um período que ainda não terminou fica sem comparação.", "A period that is not over yet is not compared."
)

# The names of columns.
WHOLE = Sentence("total", "total")
SHARE = Sentence("participacao_pct", "share_pct")
EARLIER = Sentence("anterior", "earlier")
DIFFERENCE = Sentence("diferenca", "difference")
GROWTH = Sentence("variacao_pct", "change_pct")
PART = Sentence("onde", "where")
BEFORE = Sentence("antes", "before")
AFTER = Sentence("depois", "after")
EFFECT = Sentence("efeito", "effect")
MIX = Sentence("efeito_mix", "mix_effect")
RATE = Sentence("efeito_taxa", "rate_effect")

TOTAL = Sentence("Total", "Total")
OTHERS = Sentence("Todo o resto", "All the rest")
ROSE = Sentence(
    "{name} subiu de {old} ({before}) para {new} ({after})",
    "{name} rose from {old} ({before}) to {new} ({after})",
)
FELL = Sentence(
    "{name} caiu de {old} ({before}) para {new} ({after})",
    "{name} fell from {old} ({before}) to {new} ({after})",
)
STAYED = Sentence(
    "{name} ficou em {new} ({before} e {after})", "{name} stayed at {new} ({before} and {after})"
)
CAUSES = Sentence("A mudança se concentra em:", "The change is concentrated in:")
CAUSE = Sentence("- {label}, de {old} para {new}", "- {label}, from {old} to {new}")
BY_MIX = Sentence(" (mudou o seu peso no total)", " (its weight in the total changed)")
ONLY_WHERE = Sentence(
    "Isso mostra onde a mudança está, não o que a provocou.",
    "This shows where the change is, not what brought it about.",
)
SPREAD = Sentence(
    "Nenhuma parte se destaca além do que o acaso explica: a mudança parece espalhada por igual.",
    "No part stands out by more than chance explains: the change looks spread evenly.",
)
NO_ROWS = Sentence(
    "Um dos períodos não tem dados, então não há como dizer onde está a mudança.",
    "One of the periods has no data, so there is no telling where the change is.",
)
NO_DIMENSIONS = Sentence(
    "Não há por onde dividir esses dados para dizer onde está a mudança.",
    "There is nothing to split this data by, to tell where the change is.",
)


CANNOT_SPLIT = Sentence(
    "Não sei dividir esse número em partes, então só o comparei.",
    "I cannot split this figure into parts, so I only compared it.",
)
