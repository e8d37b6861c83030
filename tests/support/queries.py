import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError


def failure_of(source, sql, caller=OWNER):
    with pytest.raises(ToolError) as failure:
        source.run(sql, caller)
    return failure.value
