from prosa.ui import markup

TEXT = "## <Resumo>\n* **Sul**: 2 * 3\n- 5"


def test_a_models_heading_bold_and_bullets_are_drawn_and_the_rest_is_text():
    drawn = "<strong>&lt;Resumo&gt;</strong>\n• <strong>Sul</strong>: 2 * 3\n- 5"
    assert drawn in markup.answer(TEXT, by_model=True)


def test_words_made_from_rows_keep_every_character():
    assert "## &lt;Resumo&gt;\n* **Sul**: 2 * 3\n- 5" in markup.answer(TEXT, by_model=False)


def test_a_models_table_and_code_are_drawn():
    text = "Veja `a<b`:\n| Loja | Total |\n|:--|--:|\n| A\\|B | **5** |\nSó isso.\n"
    assert (
        "Veja <code>a&lt;b</code>:\n<table><tr><th>Loja</th><th>Total</th></tr>"
        "<tr><td>A|B</td><td><strong>5</strong></td></tr>"
    ) in markup.answer(text, by_model=True)
    assert "<table>" not in markup.answer("a | b\nc - d | e", by_model=True)
