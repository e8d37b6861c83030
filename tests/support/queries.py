import pytest

from prosa.caller import OWNER
from prosa.errors import ToolError


def failure_of(source, sql, caller=OWNER):
    with pytest.raises(ToolError) as failure:
        source.run(sql, caller)
    return failure.value
