"""The command lines of Compose and Kubernetes, read by vLLM's own parser."""

import json
import os
import sys

from tests.deploy.rendering import ROOT, run, vllm_command_lines

PARSE = """
import json, sys
from vllm.entrypoints.common.cli_args import make_arg_parser, validate_parsed_serve_args
from vllm.utils.argparse_utils import FlexibleArgumentParser

parser = FlexibleArgumentParser()
make_arg_parser(parser.add_subparsers(dest="subparser").add_parser("serve"))
parsed = [parser.parse_args(line[1:]) for line in json.loads(sys.argv[1])]
for given in parsed:
    validate_parsed_serve_args(given)
print(json.dumps([[a.model_tag, a.logits_processors, a.gpu_memory_utilization] for a in parsed]))
"""


def test_vllm_finds_the_model_the_plugin_and_its_share():
    lines = json.dumps(list(vllm_command_lines().values()))
    env = os.environ | {"PYTHONPATH": str(ROOT / ".tools/vllm"), "VLLM_TARGET_DEVICE": "cpu"}
    parsed = json.loads(run(sys.executable, "-c", PARSE, lines, env=env).splitlines()[-1])
    plugin = "consum_services.generator.vllm_epsilon:EpsilonLogitsProcessor"
    assert parsed == [["meta-llama/Meta-Llama-3-8B-Instruct", [plugin], 0.45]] * 2
