"""What pip would install, by the metadata of this environment."""

from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def installed_by(requirements):
    """Their names, and those of all that they require."""
    pending, seen = [Requirement(line) for line in requirements], set()
    while pending:
        if (package := pending.pop()) not in seen:
            seen.add(package)
            needs = map(Requirement, requires(package.name) or [])
            extras = [{"extra": extra} for extra in ("", *package.extras)]
            pending += [n for n in needs if not n.marker or any(map(n.marker.evaluate, extras))]
    return {canonicalize_name(package.name) for package in seen}
