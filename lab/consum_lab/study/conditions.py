"""The names of the ways in which a document's summary is made."""

REFERENCE, UPPER_BOUND, NO_CONTROLS = "reference", "upper-bound", "no-controls"
FIXED, FROM_DOCUMENT = "fixed", "from-document"
MOST_EDITS = 3
MASK = [f"mask-{n}" for n in range(1, MOST_EDITS + 1)]
REPLACE = [f"replace-{n}" for n in range(1, MOST_EDITS + 1)]
MAIN = [REFERENCE, UPPER_BOUND, *MASK, *REPLACE, FIXED, FROM_DOCUMENT]

CLAUSE_TYPES = {
    "es": {"expl"},
    "ps": {"auxpass"},
    "sviodo": {"dative"},
    "svooc": {"oprd"},
    "svnc": {"ccomp"},
    "svi": {"xcomp"},
    "svac": {"relcl"},
    "slvsc": {"attr", "acomp"},
    "svo": {"dobj"},
}
"""The arcs from the root that mark each. The first type that matches wins."""
DEPTHS = [f"depth-{n}" for n in range(4, 10)]
CLAUSES = [f"clause-{name}" for name in CLAUSE_TYPES]
MODIFIERS = [f"modifiers-{n}" for n in range(1, 10)]
GROUPS = [*DEPTHS, *CLAUSES, *MODIFIERS]
ALL = [*MAIN, NO_CONTROLS, *GROUPS]

CHOICES = {
    "all": ALL,
    "main": MAIN,
    "mask": MASK,
    "replace": REPLACE,
    "groups": GROUPS,
    "depths": DEPTHS,
    "clauses": CLAUSES,
    "modifiers": MODIFIERS,
    **{name: [name] for name in ALL},
}
