import httpx
from crewai.llms.providers.gemini.completion import GeminiCompletion
from google.genai.types import HttpOptions

from prosa.llm.choice import ModelChoice


def connect_gemini(choice: ModelChoice, http: httpx.Client) -> GeminiCompletion:
    # The library adds the version itself.
    base_url = choice.base_url and choice.base_url.rstrip("/").removesuffix("/v1beta")
    gemini = GeminiCompletion(
        model=choice.name,
        provider=choice.provider,
        api_key=choice.key,
        stream=True,
        use_vertexai=False,
        client_params={"http_options": HttpOptions(base_url=base_url, httpx_client=http)},
    )
    # CrewAI turns tools off for a name with no version in it, such as gemini-flash-latest.
    gemini.supports_tools = True
    return gemini
