"""Each expected value is what the function or clause is documented to give in its own dialect."""

import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError

# On order 2, made on Saturday 2026-01-31 at 18:45.
EXPRESSIONS = [
    ("IFNULL(NULL, IFNULL(NULL, 2)) + NVL(NULL, 1) + ISNULL(NULL, 1)", 4),
    ("IF(id = 2, 'a, b', 'c') || IIF(id = 1, 'x', 'y') || NVL2(nota, 'z', '')", "a, byz"),
    ("DECODE(NULL, 1, 'um', NULL, 'nulo', 'outro')", "nulo"),
    ("INSTR('banana', 'na') * 10 + CHARINDEX('N', 'banana')", 33),
    ("LEN('ab  ')", 2),
    ("UCASE(LCASE('Ab')) || REPLICATE('x', 2) || TO_CHAR(id)", "ABxx2"),
    ("TRUNCATE(1.99, 1)", "1.9"),
    ("MULTIPLY(DIVIDE(1, 1 + 1), SUBTRACT(5, 1))::int", 2),
    ("CAST('12' AS SIGNED) + CAST('1' AS UNSIGNED INTEGER) + CONVERT(int, '1') + CONVERT('1', SIGNED)", 15),
    ("CAST(`frete` AS CHAR)", "20.00"),
    ("CAST(id AS DOUBLE) / 4", 0.5),
    ("id == 2 AND nota <=> 3 AND 'Ab' REGEXP '^a' AND 'a' NOT RLIKE 'b'", True),
    ("YEAR(criado_em) * 100 + MONTH(criado_em) + DAY(criado_em) + HOUR(criado_em)", 202650),
    ("DAYOFWEEK(criado_em) * 10 + WEEKDAY(criado_em)", 75),
    ("MONTHNAME(criado_em) || DAYNAME(criado_em)", "JanuarySaturday"),
    ("YEAR('2025-03-01')", 2025),
    ("strftime('%Y-%m %H:%M', criado_em)", "2026-01 18:45"),
    ("strftime('%m', criado_em) = 1", True),
    ("strftime('%Y', 'now') - strftime('%Y', 'now', '-1 year')", "1"),
    ("date(criado_em, 'start of month', '-1 day')", "2025-12-31"),
    ("datetime(criado_em, '+2 hours')", "2026-01-31T20:45:00"),
    ("(julianday(criado_em) - julianday('2026-01-30 06:45'))::float8", 1.5),
    ("DATE_FORMAT(criado_em, '%e/%c/%y %H:%i %M')", "31/1/26 18:45 January"),
    ("FORMAT(criado_em, 'dd/MM/yyyy')", "31/01/2026"),
    ("STR_TO_DATE('03/04/2026', '%d/%m/%Y')", "2026-04-03"),
    ("DATE_ADD(criado_em, INTERVAL 1 MONTH)", "2026-02-28T18:45:00"),
    ("DATE_SUB(criado_em, INTERVAL id DAY)", "2026-01-29T18:45:00"),
    ("criado_em - INTERVAL 1 DAY", "2026-01-30T18:45:00"),
    ("DATEADD(quarter, -1, criado_em)", "2025-10-31T18:45:00"),
    ("ADD_MONTHS(DATE '2026-02-28', 1)", "2026-03-31T00:00:00"),
    ("LAST_DAY(criado_em + INTERVAL '1 day')", "2026-02-28"),
    ("TRUNC(criado_em)", "2026-01-31T00:00:00"),
    ("DATEPART(mm, criado_em)", 1),
    ("DATEDIFF('2026-02-01 00:01', criado_em)", 1),
    ("DATEDIFF(day, criado_em, '2026-02-01 00:01')", 1),
    ("DATEDIFF(year, '2025-12-31', criado_em)", 1),
    ("TIMESTAMPDIFF(YEAR, '2025-12-31', criado_em)", 0),
    ("TIMESTAMPDIFF(MONTH, '2024-12-31', criado_em)", 13),
    ("TIMESTAMPDIFF(HOUR, criado_em, '2026-01-31 20:44')", 1),
    ("GETDATE() - 30 < SYSDATE AND CURDATE() = CURRENT_DATE()", True),
    ("IFF(id = 2, 1, 0) + ZEROIFNULL(NULL) + DIV0(1, 0) + MAX(1, id) + (7 MOD 4)", "6"),
    ("CAST(id AS FLOAT64) / CAST('4' AS INT64)", 0.5),
    ("SUBSTRING_INDEX('a b c', ' ', -1) || MID('abcd', 2, 2) || CAST(id AS VARCHAR(MAX))", "cbc2"),
    ("STARTSWITH('abc', 'a') AND ENDS_WITH('abc', 'bc')", True),
    ("DATE_TRUNC(criado_em, MONTH)", "2026-01-01T00:00:00"),
    ("DATE_TRUNC(year, criado_em) = TRUNC(criado_em, 'MM')", True),
    ("DATE_DIFF(DATE '2026-02-01', criado_em, MONTH)", 1),
    ("TIMESTAMP_DIFF(TIMESTAMP '2026-01-31 20:44', criado_em, HOUR)", 1),
    ("TIMESTAMP_SUB(criado_em, INTERVAL 1 DAY) = ADDDATE(criado_em, INTERVAL -1 DAY)", True),
    ("criado_em + INTERVAL id DAY", "2026-02-02T18:45:00"),
    ("FORMAT_DATE('%B %Y', PARSE_DATE('%d/%m/%Y', '03/04/2026'))", "April 2026"),
    ("CONVERT(varchar, criado_em, 103) || CONVERT(varchar(7), criado_em, 120)", "31/01/20262026-01"),
    ("DATENAME(weekday, criado_em) || EOMONTH(criado_em, 1)", "Saturday2026-02-28"),
    ("strftime('%Y-%m-%d', criado_em) < date('2026-02-01', '+1 day')", True),
    ("TRUNC(SYSDATE) - 1 = CURRENT_DATE - 1", True),
    ("NVL(SUBSTR('abcdef', -3), '') || SUBSTR('abcdef', -3, 1)", "defd"),
    ("CAST(julianday('2026-02-02 18:00') - julianday('2026-02-01') AS INTEGER)", 1),
    ("CONVERT(int, 6.6)", 6),
    ("CAST(6.6 AS SIGNED)", 7),
]

QUERIES = [
    ("SELECT TOP (2) id FROM itens ORDER BY id; -- fim", [[1], [2]]),
    ("SELECT TOP 1 * FROM (SELECT TOP 2 id FROM itens ORDER BY id) t ORDER BY id DESC", [[2]]),
    ("SELECT TOP 1 WITH TIES preco::int FROM itens ORDER BY preco", [[6], [6]]),
    ("SELECT id AS 2026_total, '2026_total' FROM itens ORDER BY 2026_total LIMIT 1", [[1, "2026_total"]]),
    ("SELECT id FROM itens ORDER BY id LIMIT 1, 2", [[2], [3]]),
    ("SELECT * FROM (SELECT id FROM itens ORDER BY id DESC) WHERE ROWNUM < 3", [[6], [5]]),
    ("SELECT id FROM clientes MINUS SELECT cliente_id FROM pedidos", [[4]]),
    ("SELECT 1 + 1 FROM dual", [[2]]),
    ("SELECT GROUP_CONCAT(id ORDER BY id DESC SEPARATOR '; ') FROM pedidos", [["4; 3; 2; 1"]]),
    ("SELECT GROUP_CONCAT(DISTINCT cliente_id) FROM pedidos", [["1,2,3"]]),
    ("SELECT LISTAGG(id, '-') WITHIN GROUP (ORDER BY id DESC) FROM pedidos", [["4-3-2-1"]]),
    ("SELECT MEDIAN(id), COUNT_IF(id > 1) FROM pedidos", [[2.5, 3]]),
    (
        "SELECT tipo, count(*) FROM eventos GROUP BY tipo WITH ROLLUP ORDER BY 2",
        [["compra", 1], ["visita", 2], [None, 3]],
    ),
    ("SELECT count(*) FROM pedidos p JOIN itens i WHERE i.pedido_id = p.id", [[6]]),
    ("SELECT count(*) FROM `clientes` WHERE `nome` LIKE 'ana%'", [[1]]),
    ("SELECT count(*) FROM `public.pedidos`", [[4]]),
    ("SELECT count(*) FROM [dbo].[pedidos] WITH (NOLOCK)", [[4]]),
]

WITHOUT_AN_EQUIVALENT = [
    "SELECT TOP 10 PERCENT id FROM itens",
    "SELECT TOP 1 id FROM itens UNION ALL SELECT id FROM pedidos",
    "SELECT id FROM itens UNION ALL SELECT TOP 1 id FROM pedidos",
    "SELECT id FROM itens WHERE ROWNUM <= 2 ORDER BY preco",
    "SELECT CONVERT(varchar, criado_em, 109) FROM pedidos",
    "SELECT DATE_TRUNC(criado_em, WEEK) FROM pedidos",
    "SELECT `id` ^ 3 FROM pedidos",
    "SELECT TOP 1 LOG(frete) FROM pedidos",
    "SELECT TOP 5 nome FROM clientes WHERE nome LIKE '[A-C]%'",
    "SELECT IFF(DAYOFWEEK(criado_em) = 0, 1, 0) FROM pedidos",
    "SELECT strftime('%W', criado_em) FROM pedidos",
    "SELECT date('now', 'weekday 1')",
]


@pytest.mark.parametrize(("expression", "value"), EXPRESSIONS)
def test_an_expression_keeps_its_meaning(awkward, expression, value):
    assert awkward.run(f"SELECT {expression} FROM pedidos WHERE id = 2", OWNER).rows == [[value]]


@pytest.mark.parametrize(("sql", "rows"), QUERIES)
def test_a_clause_keeps_its_meaning(awkward, sql, rows):
    assert awkward.run(sql, OWNER).rows == rows


@pytest.mark.parametrize("sql", WITHOUT_AN_EQUIVALENT)
def test_what_would_change_its_meaning_stays_an_error(awkward, sql):
    with pytest.raises(ToolError):
        awkward.run(sql, OWNER)
