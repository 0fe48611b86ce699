"""What the chart and the Compose file render. `make test-k8s` runs the chart on real pods."""

import functools
import json

import kubernetes_validate
import pytest
import yaml

from dealerd_services import SERVICES
from dealerd_services.local_room.keyfiles import HOLDERS
from tests.support.tools import ROOT, run

CHART = ROOT / "deploy/helm/dealerd"
EVERYTHING = (
    f"--values={CHART / 'values-production.yaml'}",
    "--set=defaults.autoscaling.enabled=true",
    "--set=ingress.enabled=true,ingress.grpcHost=a.example,ingress.webHost=b.example",
    "--set=gateway.enabled=true,gateway.grpcHost=a.example,gateway.webHost=b.example",
    "--set=gateway.parentRefs[0].name=edge",
)
NOT_BUILT_IN = {"ServiceMonitor", "PrometheusRule", "GRPCRoute", "HTTPRoute"}


@functools.cache
def render(*flags):
    return [
        each
        for each in yaml.safe_load_all(run("helm", "template", "dealerd", CHART, *flags))
        if each
    ]


def of_kind(kind, *flags):
    found = (each for each in render(*flags) if each["kind"] == kind)
    return {each["metadata"]["name"].removeprefix("dealerd-"): each["spec"] for each in found}


@pytest.mark.parametrize("flags", [(), EVERYTHING], ids=["defaults", "everything"])
def test_the_chart_lints_and_renders_valid_objects(flags):
    run("helm", "lint", "--strict", CHART, *flags)
    kinds = {each["kind"] for each in render(*flags)}
    assert kinds & NOT_BUILT_IN == (NOT_BUILT_IN if flags else set())
    for each in render(*flags):
        if each["kind"] not in NOT_BUILT_IN:
            kubernetes_validate.validate(each, "1.31", strict=True)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("services.table.replica=3", "replica"),
        ("postgres.bundled=false", "postgres.secrets"),
        ("ingress.enabled=true", "grpcHost"),
    ],
)
def test_bad_values_are_refused_by_name(flag, cause):
    with pytest.raises(AssertionError, match=cause):
        render(f"--set={flag}")


def test_each_service_has_only_its_own_keys_and_passwords():
    deployments = of_kind("Deployment")
    assert set(deployments) == set(SERVICES)
    for service, spec in deployments.items():
        pod = spec["template"]["spec"]
        mounted = {
            item["key"]
            for volume in pod["volumes"]
            for item in volume.get("secret", {}).get("items", [])
        }
        assert mounted == {key for key, holders in HOLDERS.items() if service in holders}
        secrets = [each["valueFrom"] for each in pod["containers"][0]["env"] if "valueFrom" in each]
        assert all(each["secretKeyRef"]["key"].endswith(f"_{service}") for each in secrets)


def test_network_policies_allow_only_the_designs_arrows():
    def peers(rules, side):
        selectors = (peer.get("podSelector") for rule in rules or () for peer in rule.get(side, ()))
        return {each["matchLabels"]["app.kubernetes.io/component"] for each in selectors if each}

    policies = of_kind("NetworkPolicy")
    arrows = {(a, b) for b, spec in policies.items() for a in peers(spec["ingress"], "from")}
    assert arrows == {
        (a, b) for a, spec in policies.items() for b in peers(spec.get("egress"), "to")
    }
    assert arrows == {
        *(("table", callee) for callee in ("dealer", "evaluator", "wallet", "tournament")),
        *(("tournament", callee) for callee in ("table", "wallet")),
        *(
            (user, store)
            for user in ("table", "wallet", "tournament")
            for store in ("postgres", "nats")
        ),
        ("web", "table"),
    }
    assert policies["dealer"]["egress"] == []


def test_the_manuals_values_for_traces_reach_every_service(tmp_path):
    values = (ROOT / "docs/tracing.md").read_text().split("```yaml")[1].partition("```")[0]
    (tmp_path / "values.yaml").write_text(values)
    flag, wanted = f"--values={tmp_path / 'values.yaml'}", yaml.safe_load(values)
    for service in SERVICES:
        [container] = of_kind("Deployment", flag)[service]["template"]["spec"]["containers"]
        assert {each["name"] for each in container["env"]} >= set(wanted["defaults"]["env"])
        egress = of_kind("NetworkPolicy", flag)[service]["egress"]
        assert {"port": 53, "protocol": "UDP"} in egress[0]["ports"]
        assert egress[-1]["to"] == wanted["networkPolicy"]["tracesTo"]


def test_the_compose_file_is_valid_and_runs_every_service():
    config = json.loads(
        run("docker-compose", "-f", ROOT / "deploy/compose/compose.yaml", "config", "--format=json")
    )
    services = config["services"]
    assert all(services[name]["command"] == ["serve", name] for name in SERVICES)
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {
        "127.0.0.1"
    }
    binds = [
        v for each in services.values() for v in each.get("volumes", ()) if v["type"] == "bind"
    ]
    assert all((ROOT / bind["source"]).exists() for bind in binds)
