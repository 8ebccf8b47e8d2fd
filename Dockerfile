# ConSUM's image. With IMAGE=gateway it leaves torch out, and can serve only the gateway.
FROM python:3.11-slim-trixie

ARG IMAGE=services
# An index with another build of torch, such as the CPU one. PyPI's has CUDA in it.
ARG PIP_EXTRA_INDEX_URL
ARG PIP_NO_CACHE_DIR=1

# Triton compiles a launcher in C for the GPU's fast paths.
RUN [ "$IMAGE" = gateway ] || { apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists; }

# Dependencies come first, so that a change to the code reuses their layer.
WORKDIR /src
COPY pyproject.toml constraints.txt docker/requirements.py ./
RUN python requirements.py "$IMAGE" > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
# For exemplars, and the metrics that parse. spaCy fetches it from GitHub; empty leaves it out.
ARG SPACY_PIPELINE=en_core_web_sm
RUN [ "$IMAGE" = gateway ] || pip install --constraint constraints.txt spacy
RUN [ "$IMAGE" = gateway ] || [ -z "$SPACY_PIPELINE" ] || python -m spacy download "$SPACY_PIPELINE"
COPY . .
RUN pip install --no-deps .

# The same user as in vLLM's image, so that all containers can share one model cache.
RUN useradd --uid 2000 --gid 0 --home-dir /tmp consum && install -d -o 2000 -m 775 /models
USER 2000:0
WORKDIR /tmp
# On a GPU, torch would compile some operators in the middle of a request.
ENV HF_HOME=/models HF_HUB_DISABLE_TELEMETRY=1 TORCH_DISABLE_NATIVE_JIT=1

EXPOSE 8000
ENTRYPOINT ["consum"]
CMD ["serve", "--host", "0.0.0.0"]
