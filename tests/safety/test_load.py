import httpx

from tests.backends import serving
from winnowed.domain.access import Grant
from winnowed.store import keys


def test_a_body_of_countless_values_is_refused_unparsed_and_commas_in_text_are_not(store):
    with serving(store) as (url, database):
        key = keys.create(database, Grant(tenant="default"))[1]
        with httpx.Client(base_url=url, headers={"X-API-Key": key}, timeout=60) as client:
            for path in ("/v1/operations/remember", "/mcp"):
                assert client.post(path, json={"tags": [1] * 400_001}).status_code == 413
            assert client.post("/v1/recall", json={"tags": [1] * 50_001}).status_code == 413
            listed = client.post("/v1/operations/memories", json={"contains": '\\",[' * 400_000})
            assert listed.json() == []
