"""A pack's files: `questions.jsonl`, and optionally `predictions.jsonl` and `databases/`."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from prosa.core.errors import SetupError


class _Line(BaseModel):
    # Further fields are kept, to filter and group by.
    model_config = ConfigDict(
        extra="allow", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    id: str

    @model_validator(mode="after")
    def _refuse_misspelt_fields(self) -> Self:
        absent = type(self).model_fields.keys() - self.model_fields_set
        for name in self.model_extra or ():
            if meant := get_close_matches(name.strip().lower(), absent, n=1, cutoff=0.8):
                raise ValueError(f'"{name}" looks like a misspelt "{meant[0]}"')
        return self


class Question(_Line):
    question: str = Field(min_length=1)
    gold: list[str]
    """Any of these is right. With none, the right thing is to give no rows."""
    db: str | None = None
    history: list[str] = Field(default_factory=list)
    """Asked before it, in the same conversation."""
    evidence: str | None = None
    ordered: bool = False
    tables: list[str] = Field(default_factory=list)
    category: str | None = None
    lang: str | None = None

    @field_validator("gold", "tables", mode="before")
    @classmethod
    def _accept_one(cls, value: Any) -> Any:
        return ([value] if value.strip() else []) if isinstance(value, str) else value


class Prediction(_Line):
    """SQL that some model once wrote for the question with the same id."""

    sql: str
    model: str | None = None


Line = TypeVar("Line", bound=_Line)


@dataclass(frozen=True)
class Pack:
    folder: Path
    questions: list[Question]
    predictions: list[Prediction]

    def dump_of(self, database: str) -> Path:
        for suffix in (".sql", ".sql.gz"):
            if (path := self.folder / "databases" / (database + suffix)).is_file():
                return path
        raise SetupError(
            f"{self.folder} has no databases/{database}.sql or .sql.gz. Add it, or pass --db URL."
        )

    def dumps(self) -> list[str]:
        paths = sorted((self.folder / "databases").glob("*.sql*"))
        return [path.name.removesuffix(".gz").removesuffix(".sql") for path in paths]


def read_pack(path: Path) -> Pack:
    """From its folder, or from the questions file in it."""
    questions_path = path if path.is_file() else path / "questions.jsonl"
    if not questions_path.is_file():
        raise SetupError(f"There is no {questions_path}. Give the folder of a pack: see docs/teaching.md.")
    questions: dict[str, Question] = {}
    for place, question in _read_lines(questions_path, Question):
        if questions.setdefault(question.id, question) is not question:
            raise SetupError(f'{place}: The id "{question.id}" is given twice. Make each one unique.')
    predictions_path = questions_path.with_name("predictions.jsonl")
    predictions = []
    if predictions_path.is_file():
        predictions = [line for _, line in _read_lines(predictions_path, Prediction) if line.id in questions]
    return Pack(questions_path.parent, list(questions.values()), predictions)


def _read_lines(path: Path, model: type[Line]) -> Iterator[tuple[str, Line]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it again with the UTF-8 encoding.") from None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"{path}:{number}", model.model_validate_json(line)
            except ValidationError as error:
                problem = error.errors()[0]
                cause = ": ".join(
                    [*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")]
                )
                raise SetupError(
                    f"{path}:{number}: {cause}. Write one JSON object a line, as in docs/teaching.md."
                ) from None
