import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.api import serving

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_generated_requests_get_only_documented_responses(loja_url, mode):
    with serving([loja_url]) as api:
        ana = api.user()
        document = schemathesis.openapi.from_dict(ana.get("/openapi.json").json())
        operations = [result.ok() for result in document.get_all_operations()]
        statuses = set()

        @settings(max_examples=250, suppress_health_check=list(HealthCheck))
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for operation in operations]))
        def check(case):
            response = case.call(base_url=api.url, headers={"Authorization": f"Bearer {ana.token}"})
            statuses.add(response.status_code)
            case.validate_response(response, checks=CHECKS)

        check()
    assert 422 in statuses
