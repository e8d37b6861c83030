"""A saved question and its SQL, with the parts that another question may change."""

from prosa.team.templates.template import Filled, Template, template_of

__all__ = ["Filled", "Template", "template_of"]
