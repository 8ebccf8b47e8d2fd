"""Prints an image's requirements, from pyproject.toml: `python requirements.py IMAGE`.

The gateway's image leaves out the packages that import-linter forbids the gateway to import.
"""

import re
import sys
import tomllib
from pathlib import Path

pyproject = tomllib.loads(Path("pyproject.toml").read_text())
unused_by_gateway = {
    module
    for contract in pyproject["tool"]["importlinter"]["contracts"]
    if "consum_gateway" in contract.get("source_modules", [])
    for module in contract["forbidden_modules"]
}
left_out = {"gateway": unused_by_gateway, "services": set()}[sys.argv[1]]

for requirement in pyproject["project"]["dependencies"]:
    name = re.split(r"[^\w.-]", requirement)[0]
    if name.replace("-", "_") not in left_out:
        print(requirement)
