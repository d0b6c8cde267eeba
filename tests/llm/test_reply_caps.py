import pytest

from winnowed import LLMError


def cap_of(request):
    return {name: value for name, value in request.items() if name.startswith("max_")}


def reasoning_model(request):
    if "max_tokens" in request:
        return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    return None


def small_context(request):
    if sum(cap_of(request).values()) > 1500:
        return "This model's maximum context length is 2048 tokens. However, you requested more."
    return None


@pytest.fixture
def ask(provider, open_with_llm):
    def asking(model, **settings):
        provider.replies = [{"json": {"answer": "You keep bees.", "evidence": []}}]
        with open_with_llm(llm=f"openai:{model}", **settings) as brain:
            brain.remember("I keep bees.")
            return brain.ask("Do I keep bees?")

    return asking


@pytest.mark.parametrize(
    ("server", "chosen", "cap"),
    [
        (lambda request: None, None, {"max_tokens": 4096}),
        (reasoning_model, None, {"max_completion_tokens": 16_000}),
        (reasoning_model, 900, {"max_completion_tokens": 900}),
        (small_context, None, {}),
        (small_context, 900, {"max_tokens": 900}),
    ],
)
def test_the_cap_that_a_server_takes_is_found_once(provider, ask, server, chosen, cap):
    provider.refuses = server
    ask(server.__name__, llm_max_tokens=chosen)
    provider.requests.clear()
    ask(server.__name__, llm_max_tokens=chosen)
    assert list(map(cap_of, provider.requests)) == [cap]


def test_a_cap_that_the_user_chose_is_never_dropped(provider, ask):
    provider.refuses = small_context
    with pytest.raises(LLMError, match="llm_max_tokens"):
        ask("small", llm_max_tokens=2000)


def test_another_refusal_is_not_tried_again(provider, ask):
    provider.refuses = lambda request: "Unknown field: response_format"
    with pytest.raises(LLMError, match="HTTP 400"):
        ask("strict")
    assert len(provider.requests) == 1
