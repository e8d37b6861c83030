"""Calling a model: providers and retries. Importing `llm.model` loads CrewAI."""
