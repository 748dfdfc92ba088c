"""What cannot be run here is at least read by its own tools, and held to the manual's promises."""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from arena.samples import samples
from arena.wire.certificate import Certificate
from tests.deploy.tools import DEPLOY, ROOT, compose, copy_of_deploy, run, services_of, set_up
from tests.needs import need

ALERT_TESTS = Path(__file__).with_name("alerts.yml")


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    return set_up(tmp_path_factory.mktemp("public"), "arena.example.org")


@pytest.fixture(scope="module")
def services(public):
    return services_of(public)


def open_ports(services):
    ports = (port for service in services.values() for port in service.get("ports", ()))
    return {port["target"] for port in ports if port.get("host_ip") != "127.0.0.1"}


def test_the_alerts_fire_when_they_should_and_not_otherwise():
    run(need("promtool"), "check", "config", DEPLOY / "prometheus/prometheus.yml")
    run("promtool", "test", "rules", ALERT_TESTS)
    for alert in re.findall(r"alert: (\w+)", (DEPLOY / "prometheus/alerts.yml").read_text()):
        assert alert in ALERT_TESTS.read_text()
        assert alert in (ROOT / "docs/operating.md").read_text()


def test_nothing_starts_with_a_default_password(tmp_path):
    refusal = compose(copy_of_deploy(tmp_path), "config", check=False)
    assert refusal.returncode
    assert "run ./setup first" in refusal.stderr


def test_with_no_public_name_all_stays_on_loopback(tmp_path, public):
    folder = set_up(tmp_path)
    assert not open_ports(services_of(folder))
    passwords = [
        re.findall(r"PASSWORD=(\w{32,})", (f / ".env").read_text()) for f in (folder, public)
    ]
    assert len({*passwords[0], *passwords[1]}) == 4


def test_with_one_only_the_referees_are_open_and_they_speak_tls(public, services):
    assert open_ports(services) == {50051, 50052}
    assert "ports" not in services["redis"]
    assert list(services["redis"]["networks"]) == list(services["runner"]["networks"]) == ["store"]
    assert "INSECURE" not in json.dumps(services)
    certificate = Certificate(str(public / "tls/cert.pem"), str(public / "tls/key.pem"))
    assert certificate.names == ["arena.example.org"]
    assert services["referee-2"]["environment"]["ARENA_ADVERTISE"] == "arena.example.org:50052"


def test_setup_keeps_its_secrets_private_and_never_replaces_them(public):
    before = (public / ".env").read_text()
    assert not any((public / name).stat().st_mode & 0o077 for name in (".env", "tls"))
    assert run(public / "setup", check=False).returncode == 1
    for wrong in ("--help", "a b", "grpcs://arena.example.org"):
        assert run(public / "setup", wrong, check=False).returncode == 2
    assert (public / ".env").read_text() == before


def test_no_container_has_a_privilege_but_what_the_runners_sandboxes_need(services):
    asked = set(re.findall(r"--security-opt (\w+=\w+)", (ROOT / "docs/uploads.md").read_text()))
    for name, service in services.items():
        assert service["cap_drop"] == ["ALL"]
        assert service["read_only"]
        assert not service.keys() & {"privileged", "cap_add", "devices", "pid", "network_mode"}
        lifted = asked if name == "runner" else set()
        assert set(service["security_opt"]) == {"no-new-privileges:true", *lifted}
    assert services["runner"]["init"]
    assert services["runner"]["mem_limit"]
    assert [secret["source"] for secret in services["runner"]["secrets"]] == ["cert"]


def test_only_the_parts_that_take_uploads_in_can_write_to_their_folder(services):
    mounts = ((name, mount) for name, each in services.items() for mount in each.get("volumes", ()))
    writers = {name for name, m in mounts if m["target"] == "/uploads" and not m.get("read_only")}
    assert writers == {"referee-1", "referee-2", "dashboard", "arena"}


def test_every_sample_bot_is_a_service_that_outlasts_the_referees(services):
    assert set(samples()) <= services["referee-1"]["depends_on"].keys()


def test_the_image_gets_all_that_the_wheel_needs_and_its_user_owns_the_volumes(services):
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = wheel["targets"]["wheel"]
    sent = re.findall(r"^!(.+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    assert {Path(path).parts[0] for path in [*wheel["packages"], *wheel["force-include"]]} <= {
        *sent
    }
    recipe = (DEPLOY / "Dockerfile").read_text()
    assert re.findall(r"^USER (.+)", recipe, re.MULTILINE) == ["10001:10001"]
    ours = [service for service in services.values() if service["image"] == "pinochle-arena"]
    mounted = {mount["target"] for service in ours for mount in service.get("volumes", ())}
    assert mounted == set(re.search(r"install -d .* 700 (.+)", recipe)[1].split())


def test_grafana_is_led_to_its_dashboard_and_to_prometheus(services):
    mounts = {each["target"]: Path(each["source"]) for each in services["grafana"]["volumes"]}

    def provisioned(kind):
        return yaml.safe_load(mounts[f"/etc/grafana/provisioning/{kind}/arena.yml"].read_text())

    [source] = provisioned("datasources")["datasources"]
    [provider] = provisioned("dashboards")["providers"]
    [board] = mounts[provider["options"]["path"]].iterdir()
    panels = json.loads(board.read_text())["panels"]
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"


def test_systemd_accepts_the_units_and_they_run_what_compose_does(tmp_path, services):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(sys.executable)
    shutil.copy(DEPLOY / "arena-backup", tmp_path / "bin")
    folder, commands = shutil.copytree(DEPLOY / "systemd", tmp_path / "units"), set()
    for unit in folder.glob("*.service"):
        commands.update(re.findall(r"python -m (\S+)", text := unit.read_text()))
        unit.write_text(text.replace("/opt/arena", str(tmp_path)))
    units = [each for each in folder.iterdir() if each.suffix in (".service", ".timer", ".target")]
    said = run(need("systemd-analyze"), "verify", "--man=no", *units)
    assert "arena" not in said.stdout + said.stderr
    ran = (each.get("command") or [""] for each in services.values())
    assert commands == {words[2] for words in ran if words[0] == "python"}


@pytest.mark.long
def test_a_backup_that_fails_removes_no_other(tmp_path):
    old = tmp_path / "arena-20200101T040000Z.zip"
    run("touch", "-t", "202001010400", old)
    env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "ARENA_DATA": str(tmp_path)}
    refusal = run(DEPLOY / "arena-backup", tmp_path, env=env, check=False)
    assert refusal.returncode == 1
    assert "there is no arena" in refusal.stderr
    assert old.exists()
