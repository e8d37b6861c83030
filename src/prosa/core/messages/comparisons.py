"""The words of a comparison, and of an explained change."""

from prosa.core.messages import Sentence

CHANGE = Sentence("{reading}, contra {before}", "{reading}, against {before}")
RATIO = Sentence("{part}, como percentual de {whole}", "{part}, as a percentage of {whole}")
TREND = Sentence("{reading}, contra o período anterior", "{reading}, against the period before")
YEARLY_TREND = Sentence("{reading}, contra um ano antes", "{reading}, against a year before")
IN_EACH = Sentence("{reading}, em cada {group}", "{reading}, in each {group}")
WHY = Sentence("onde mudou {reading}, contra {before}", "where {reading} changed, against {before}")
MOVERS = {
    (True, True): Sentence("maior alta de {change}", "largest rise in {change}"),
    (True, False): Sentence("{count}maiores altas de {change}", "{count}largest rises in {change}"),
    (False, True): Sentence("maior queda de {change}", "largest fall in {change}"),
    (False, False): Sentence("{count}maiores quedas de {change}", "{count}largest falls in {change}"),
}
"""By whether they rose, and whether only one is asked for."""
IN_PERCENT = Sentence(", em %", ", in %")
CANNOT_GO_ON = Sentence(
    "Não sei levar a comparação anterior a essa pergunta. Faça a pergunta inteira, com o que quer comparar.",
    "I cannot carry the last comparison over to this. Ask the whole question, with what to compare.",
)
AGAINST = Sentence("{after} contra {before}", "{after} against {before}")
STRETCH = Sentence("{first} a {last}", "{first} to {last}")
SAME_STRETCH = Sentence(
    "O período ainda não terminou, então comparei {after} com {before}.",
    "The period is not over yet, so I compared {after} with {before}.",
)
UNFINISHED = Sentence(
    "Um período que ainda não terminou fica sem comparação.", "A period that is not over yet is not compared."
)

# Pieces of the plain questions that a comparison is read from.
BY_MONTH = Sentence("por mês", "by month")
HOW_MANY = Sentence("quantos {things}", "how many {things}")
NARROWED = Sentence("{whole} de {part}", "{whole} of {part}")
OR = Sentence("ou", "or")
TAKINGS = Sentence("faturamento", "revenue")

# The names of columns.
WHOLE = Sentence("total", "total")
SHARE = Sentence("participacao_pct", "share_pct")
EARLIER = Sentence("anterior", "earlier")
DIFFERENCE = Sentence("diferença", "difference")
GROWTH = Sentence("variacao_pct", "change_pct")
PART = Sentence("onde", "where")
EFFECT = Sentence("efeito", "effect")
MIX = Sentence("efeito_mix", "mix_effect")
RATE = Sentence("efeito_taxa", "rate_effect")

TOTAL = Sentence("Total", "Total")
OTHERS = Sentence("Todo o resto", "All the rest")
ROSE = Sentence(
    "subiu {size}, de {old} ({before}) para {new} ({after})",
    "up {size}, from {old} ({before}) to {new} ({after})",
)
FELL = Sentence(
    "caiu {size}, de {old} ({before}) para {new} ({after})",
    "down {size}, from {old} ({before}) to {new} ({after})",
)
STAYED = Sentence("ficou em {new} ({before} e {after})", "unchanged at {new} ({before} and {after})")
WENT = Sentence("de {old} ({before}) para {new} ({after})", "from {old} ({before}) to {new} ({after})")
POINTS = Sentence("{number} p.p.", "{number} pp")
LARGEST_CHANGES = Sentence("As maiores mudanças:", "The largest changes:")
LARGEST_RISE = Sentence(
    "A maior alta foi em {when}: {size}, de {old} para {new}.",
    "The largest rise was in {when}: {size}, from {old} to {new}.",
)
LARGEST_FALL = Sentence(
    "A maior queda foi em {when}: {size}, de {old} para {new}.",
    "The largest fall was in {when}: {size}, from {old} to {new}.",
)
SHARE_OF = Sentence("{share} ({part} de {whole})", "{share} ({part} of {whole})")
LARGEST_SHARES = Sentence("Os maiores percentuais:", "The largest percentages:")
CAUSES = Sentence("A mudança se concentra em:", "The change is concentrated in:")
STAND_OUT = Sentence("Estas partes se destacam do resto:", "These parts stand out from the rest:")
CAUSE = Sentence("- {label}, de {old} para {new}", "- {label}, from {old} to {new}")
MIX_AND_RATE = Sentence(
    ". No total, {rate} por essa mudança (taxa) e {mix} pela do seu peso (mix)",
    ". On the total, {rate} from that change (rate) and {mix} from that of its weight (mix)",
)
ONLY_WHERE = Sentence(
    "Isso mostra onde a mudança está, não o que a provocou.",
    "This shows where the change is, not what brought it about.",
)
SPREAD = Sentence(
    "Nenhuma parte se destaca além do que o acaso explica: a mudança parece espalhada por igual.",
    "No part stands out by more than chance explains: the change looks spread evenly.",
)
CANNOT_TELL = Sentence(
    "Esses dados não bastam para dizer onde está a mudança: "
    "nenhuma parte se destaca além do que o acaso explica.",
    "This data is not enough to tell where the change is: no part stands out by more than chance explains.",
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
