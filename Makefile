PYTHON ?= python3
BIN := .venv/bin
# Each worker loads its own models, and keeps to one core.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --durations 10
# Tests look for outside programs on PATH.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test test-slow lint install deploy-check deploy-tools promptfoo-check peers constraints

demo: .venv/installed
	$(BIN)/consum summarize examples/article.txt

test: lint
	$(PYTEST) -m "not slow"

test-slow: .venv/installed
	$(PYTEST) -m slow

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("ConSUM needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# The deployment checks that are too slow for every commit. It needs Linux, micromamba, chromium and
# redis-server.
deploy-check: .venv/installed deploy-tools .tools/bin/kubectl .tools/bin/kube-apiserver .tools/bin/etcd .tools/vllm
	$(BIN)/pytest -rs --durations=5 tests/deploy/check_*.py

deploy-tools: .tools/bin/docker-compose .tools/bin/kustomize

.tools/vllm: tests/deploy/vllm-requirements.txt | .venv/installed
	rm -rf $@
	$(BIN)/pip install --quiet --no-deps --no-compile --target $@ --requirement $<

# Each program has the conda-forge package that it comes from.
.tools/bin/docker-compose: PACKAGE = docker-compose=5.5.1
.tools/bin/kustomize: PACKAGE = kustomize=5.8.1
.tools/bin/kubectl: PACKAGE = kubernetes-client=1.34.3
.tools/bin/kube-apiserver: PACKAGE = kubernetes-server=1.34.3
.tools/bin/etcd: PACKAGE = etcd=3.4.16
.tools/bin/%:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/$* --channel conda-forge $(PACKAGE)
	mkdir -p $(@D)
	ln -sf ../$*/bin/$* $@

# Runs the docs' recipe under promptfoo, which needs a newer Node.js than Debian's.
promptfoo-check: .venv/installed .tools/promptfoo
	$(BIN)/pytest -rs tests/clients/check_promptfoo.py

.tools/promptfoo:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge nodejs=24
	PATH=$(CURDIR)/$@/bin:$$PATH npm install --global --prefix $@ --ignore-scripts promptfoo@0.126.0

# The libraries that benchmarks/ compares with need an older transformers, so they live apart.
peers: .venv-peers/installed

.venv-peers/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@

# Pins what is installed now. A local suffix such as +cpu goes, so that any build of torch fits.
# Torch's CUDA builds pin their own Triton, and spaCy's pipeline is not on PyPI.
constraints:
	$(BIN)/pip freeze --exclude-editable --exclude triton --exclude en_core_web_sm | sed 's/+.*//' > constraints.txt
