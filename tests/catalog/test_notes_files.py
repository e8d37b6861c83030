"""Notes as people save them. None of this needs a database."""

import pytest

from prosa.catalog.notes import NotesFile, check_notes
from prosa.core.errors import SetupError
from prosa.core.settings import Settings

CLEAN = "description: Loja de ação\nhidden:\n  - salarios\n"


def read(folder, content, name="schema_loja.yaml"):
    (folder / name).write_bytes(content)
    return NotesFile(folder, "loja", folder / "home").read()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"---\n{CLEAN}...\n".encode(),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        CLEAN.rstrip().encode(),
    ],
)
def test_a_file_from_any_editor_reads_like_a_clean_one(tmp_path, content):
    notes = read(tmp_path, content)
    assert (notes.description, [name.text for name in notes.hidden]) == ("Loja de ação", ["salarios"])


@pytest.mark.parametrize("name", ["schema_loja.yml", "Schema_Loja.YAML", "schema_loja.yaml.txt"])
def test_a_file_whose_name_is_nearly_right_is_read(tmp_path, name):
    assert read(tmp_path, CLEAN.encode(), name).hidden


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("description: a\nhiden: [x]", 2, 'Did you mean "hidden"'),
        ("hidden: [a]\nrules: []\nhidden: [b]", 3, "twice"),
        ("tables:\n  t:\n    colums: {}", 3, 'Did you mean "columns"'),
        ("tables:\n\tt: a", 2, "tabs"),
        ("description: a\nrules: [b\n\nhidden: []", 2, "not valid YAML"),
        ("description: Atenção: em reais", 1, "colon"),
        ("tables:\n  t: {description: Em reais, sem frete}", 2, "quotes"),
        ("tables:\n  - t", 2, "name: value"),
        ("tables:\n  t:\n    hidden: talvez", 3, "true nor false"),
        ("tables:\n  t: a\n  hidden: [t]", 3, "indent"),
        ("tables:\n  t: a\n  hidden: t", 3, "indent"),
        ("tables:\n  t:\n    columns:\n      hidden: true", 4, "indent"),
        ("metrics:\n  m:\n    sql: count(*)", 3, '"table" is missing'),
        ("joins:\n  - a.b", 2, "not a join"),
        ("description: a\n---\nhidden: [x]", 1, "single document"),
        ("rules: " + "[" * 500 + "]" * 500, 1, "too deeply"),
        ("description: a\nrules: [ação]".encode("latin-1"), 2, "UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_one_line_with_its_place(tmp_path, content, line, cause):
    path = tmp_path / "schema_loja.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SetupError) as error:
        check_notes(Settings.load(prosa_notes=tmp_path), ["outra", "loja"])
    [message] = str(error.value).splitlines()
    assert message.startswith(f"{path}:{line}: ")
    assert cause in message


def test_a_missing_folder_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="PROSA_NOTES"):
        check_notes(Settings.load(prosa_notes=tmp_path / "notas"), ["loja"])


def test_a_file_that_claims_the_database_under_another_name_is_a_setup_error(tmp_path):
    (tmp_path / "schema_lojas.yaml").write_text("database: loja\nhidden: [salarios]")
    with pytest.raises(SetupError, match=r"Rename it to schema_loja\.yaml"):
        check_notes(Settings.load(prosa_notes=tmp_path), ["loja"])


def test_two_files_for_one_database_are_a_setup_error(tmp_path):
    (tmp_path / "schema_loja.yml").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(SetupError, match="Merge"):
        read(tmp_path, b"description: a")
