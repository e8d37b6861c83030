"""Every fixed sentence that a user reads, in both languages, one module per subject."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["pt-BR", "en"]


@dataclass(frozen=True, slots=True)
class Sentence:
    pt: str
    en: str

    def say(self, language: Language, /, **values: object) -> str:
        template = self.pt if language == "pt-BR" else self.en
        return template.format(**values) if values else template
