from prosa.presentation.drawing import chart_spec

__all__ = ["chart_spec"]
