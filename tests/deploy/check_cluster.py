"""Applies the manifests to a real API server, on loopback. No pods run."""

import secrets
import subprocess

import pytest
import yaml
from tests.deploy.rendering import ROOT, manifests, run
from tests.servers import free_port, running, wait_until


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token = free_port(), secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "kubeconfig").touch()
    run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    etcd = [
        "etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
    ]
    api_server = [
        "kube-apiserver",
        f"--etcd-servers={store}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=consum",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
    ]
    client = [
        "kubectl",
        "--kubeconfig=kubeconfig",
        "--cache-dir=.",
        f"--server=https://127.0.0.1:{port}",
        "--certificate-authority=apiserver.crt",
        f"--token={token}",
        "--warnings-as-errors",
    ]

    def call(*arguments, objects=()):
        options = {"cwd": folder, "capture_output": True, "text": True, "timeout": 120}
        return subprocess.run([*client, *arguments], input=yaml.dump_all(objects), **options)

    with running(etcd, cwd=folder), running(api_server, cwd=folder):
        wait_until(lambda: call("get", "--raw=/readyz").returncode == 0)
        yield call


def test_the_api_server_takes_every_object_with_no_warning(kubectl):
    objects = manifests() + manifests(ROOT / "k8s" / "batch")
    applied = kubectl("apply", "--validate=strict", "--filename=-", objects=objects)
    assert applied.returncode == 0, applied.stderr
    assert applied.stdout.count(" created\n") == len(objects)


def test_the_namespace_objects_to_a_pod_that_may_run_as_root(kubectl):
    objects = [item for item in manifests() if item["kind"] in ("Namespace", "Deployment")]
    objects[-1]["spec"]["template"]["spec"]["securityContext"]["runAsNonRoot"] = False
    applied = kubectl("apply", "--filename=-", objects=objects)
    assert applied.returncode
    assert "would violate PodSecurity" in applied.stderr
