"""The definitions behind a result, in words."""

from prosa.core.messages import Language, definitions
from prosa.core.results import Result, UsedDefinition


def definitions_line(result: Result, language: Language) -> str:
    """Names the metrics asked for and the filtered tables; failing both, the computed columns."""
    filtered = [one.name for one in result.definitions if one.kind == "filter"]
    names = [*result.metrics]
    if filtered:
        names.append(definitions.FILTER_OF.say(language, name=", ".join(filtered)))
    names = names or [one.name for one in result.definitions]
    return definitions.USED.say(language, names="; ".join(names)) if names else ""


def definitions_text(result: Result, language: Language) -> str:
    return "\n".join(_line(one, language) for one in result.definitions)


def _line(definition: UsedDefinition, language: Language) -> str:
    if definition.kind == "filter":
        return f"{definitions.FILTER_OF.say(language, name=definition.name)}: {definition.sql}"
    return f"{definition.name} = {definition.sql}" + f"  -- {definition.description}" * bool(
        definition.description
    )
