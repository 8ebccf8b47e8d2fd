# vLLM's own server, with ConSUM's epsilon sampling plugin on its import path.
FROM vllm/vllm-openai:v0.36.0

COPY services/consum_services/generator/vllm_epsilon.py /opt/consum/consum_services/generator/
RUN install -d -o 2000 -m 775 /models
USER 2000:0
ENV PYTHONPATH=/opt/consum HF_HOME=/models HF_HUB_DISABLE_TELEMETRY=1 VLLM_NO_USAGE_STATS=1

# Without the `=`, the option would take the model's name for a second plugin.
ENTRYPOINT ["vllm", "serve", \
    "--logits-processors=consum_services.generator.vllm_epsilon:EpsilonLogitsProcessor"]
