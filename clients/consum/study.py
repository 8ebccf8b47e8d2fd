"""The study, under the name that programs import it by."""

from consum_lab.study import Plan, Study, layout

__all__ = ["Plan", "Study", "layout"]
