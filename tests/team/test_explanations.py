import io

import openpyxl

from tests.support.api import serving
from tests.support.postgres import create_database, create_role

SALES = """
CREATE TABLE vendas AS
SELECT date '2025-01-01' + n / 10 AS dia, 'Loja ' || n % 5 AS loja,
    CASE n % 5 WHEN 0 THEN '{role}' END AS dono,
    CASE WHEN n % 5 = 1 AND n >= 310 THEN 1 ELSE 10 END AS valor
FROM generate_series(0, 589) n;
ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;
CREATE POLICY propria ON vendas USING (dono = current_user);
GRANT SELECT ON vendas TO {role};
ANALYZE;
"""
NOTES = "database: loja\nmetrics: {faturamento: {table: vendas, sql: sum(valor), format: BRL}}\n"


def test_the_causes_found_in_one_users_rows_reach_no_viewer_or_curator(server, tmp_path):
    role = create_role(server)
    url = create_database(server, SALES.format(role=role))
    (tmp_path / "schema_loja.yaml").write_text(NOTES)
    with serving([f"loja={url}"], prosa_home=tmp_path / "home", prosa_notes=tmp_path) as api:
        ana, viewer = api.user(), api.user(role=role)
        curator = api.bearing(api.store.users.add("curadora", role, curator=True))
        question = "por que o faturamento caiu em fevereiro de 2025?"
        answer = ana.ask(question)
        assert "Loja 1" in answer["text"]
        board = ana.typed().share_answer(answer["id"]).id
        [card] = ana.typed().board(board).cards
        assert [column.format for column in card.result.columns] == [None, "BRL", "BRL", "BRL"]
        book = openpyxl.load_workbook(io.BytesIO(ana.get(f"/v1/boards/{board}/export?format=xlsx").content))
        assert any("R$" in cell.number_format for row in book.worksheets[0].rows for cell in row)

        assert ana.ask("por que o faturamento mudou em março de 2025?")["results"][0]["warnings"]
        assert curator.get("/v1/reviews").json()["reviews"] == []
        assert ana.put(f"/v1/answers/{answer['id']}/feedback", json={"right": False}).is_success
        for seen in (viewer.get(f"/v1/boards/{board}").text, curator.get("/v1/reviews").text):
            assert question in seen
            assert "Loja 1" not in seen
