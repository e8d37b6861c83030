"""The one question that every agent is asked, and the model's part in answering it."""

import re

from tests.support.providers import answering

ANSWER = (
    "Os três produtos mais vendidos estão na tabela acima, em ordem de unidades. "
    "A diferença entre o primeiro e o terceiro é pequena."
)


def question(number):
    return f"Quais os 3 produtos mais vendidos, sem contar o pedido {number}?"


def right_sql(request):
    """With the number of the latest question, so that no two questions share their SQL."""
    number = re.findall(r"(?:sem contar o pedido|order_id <>) (\d+)", request.text)[-1]
    return (
        "SELECT p.name, sum(i.quantity) AS units FROM order_items i JOIN products p ON p.id = i.product_id "
        f"WHERE i.order_id <> {number} GROUP BY p.name ORDER BY units DESC, p.name LIMIT 3"
    )


def prosa_script(delay=0):
    return answering(right_sql, ANSWER, delay)
