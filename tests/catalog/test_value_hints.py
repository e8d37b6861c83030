from prosa.core.caller import OWNER

SCRIPT = """
CREATE TABLE t (situacao text, cidade text);
INSERT INTO t VALUES ('Paga', 'São Paulo'), ('Cancelada', 'Costa'), ('Atrasada', 'Brasil');
"""


def test_a_short_word_hints_at_no_other_word_and_a_typo_still_does(new_database, open_source):
    index = open_source(new_database(SCRIPT)).knowledge(OWNER).values
    assert index.wait(30)
    hints = {
        "quantos têm vaga na conta?": [],
        "as que estão pagas": ["Paga"],
        "as que estão canselada": ["Cancelada"],
        "quantos no brazil?": ["Brasil"],
        "quantos em sao paolo?": ["São Paulo"],
    }
    assert {q: [found.value for found in index.mentioned_in(q)] for q in hints} == hints
