"""Certificates as a referee loads them, and each way in which a client can fail to connect."""

import asyncio
import codecs
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from arena.client import Client
from arena.errors import ArenaError, InvalidInput
from arena.programs.commands import BotCommand
from arena.sdk.connection import Connection
from arena.wire.certificate import Certificate, public_host
from arena.wire.endpoint import Endpoint
from arena.wire.tls import Mismatch, Tls, read_certificates
from sample_bots import Greedy
from tests.certificates import Authority
from tests.needs import need
from tests.waiting import PATIENCE


@pytest.fixture
def ca(tmp_path):
    return Authority(tmp_path / "ca")


@pytest.fixture
def serve():
    """Starts a gRPC server that has no services, and returns its address."""
    servers = []

    def start(cert=None, key=None):
        servers.append(server := grpc.server(ThreadPoolExecutor(1)))
        if cert:
            pair = (Path(key).read_bytes(), Path(cert).read_bytes())
            port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    for server in servers:
        server.stop(0).wait()


@pytest.fixture(autouse=True)
def patient_probe(monkeypatch):
    monkeypatch.setattr("arena.wire.tls._PROBE_SECONDS", PATIENCE)


def refusal(endpoint):
    """The line that a command gives. A bot must stop with the same."""
    with Client(endpoint) as client, pytest.raises(ArenaError) as told:
        client.bots()
    with pytest.raises(ArenaError) as stopped:
        asyncio.run(asyncio.wait_for(Connection(Greedy, endpoint).play(), PATIENCE))
    assert str(told.value) == str(stopped.value)
    assert "\n" not in str(told.value)
    return str(told.value)


def connects(endpoint):
    with Client(endpoint) as client, pytest.raises(ArenaError) as told:
        client.bots()
    return "is no arena" in str(told.value) and not isinstance(told.value, Mismatch)


def test_a_client_takes_a_private_ca_and_another_name(ca, serve):
    address = serve(*ca.issue("arena.test"))
    assert connects(Endpoint((address,), tls=Tls(ca.file, "arena.test")))
    assert "does not name 127.0.0.1" in refusal(Endpoint((address,), tls=Tls(ca.file)))


def test_a_wrong_ca_is_named(ca, serve, tmp_path):
    address, other = serve(*ca.issue("127.0.0.1")), Authority(tmp_path / "other").file
    assert f"not signed by the CA in {other}" in refusal(Endpoint((address,), tls=Tls(other)))
    assert "`arena login --ca`, or set ARENA_TLS_CA" in refusal(Endpoint((address,), tls=Tls()))


def test_a_ca_that_only_the_system_trusts_is_named(ca, serve, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", ca.file)
    line = refusal(Endpoint((serve(*ca.issue("127.0.0.1")),), tls=Tls()))
    assert "this system trusts" in line
    assert "set ARENA_TLS_CA" in line


@pytest.mark.parametrize(("days", "cause"), [((-2, -1), "has expired"), ((1, 2), "not valid yet")])
def test_a_certificate_that_is_out_of_date_is_named_at_both_ends(ca, serve, days, cause):
    files = ca.issue("127.0.0.1", days=days)
    assert cause in refusal(Endpoint((serve(*files),), tls=Tls(ca.file)))
    with pytest.raises(InvalidInput, match=cause):
        Certificate(*files)


def test_plain_against_tls_gives_the_url_to_use_either_way(ca, serve):
    secure, plain = serve(*ca.issue("127.0.0.1")), serve()
    assert refusal(Endpoint((secure,))).endswith(f"speaks TLS: use grpcs://{secure}")
    line = refusal(Endpoint((plain,), tls=Tls(ca.file)))
    assert line.endswith(f"does not speak TLS: use grpc://{plain}")


def test_a_missing_ca_file_is_named(serve, tmp_path):
    line = refusal(Endpoint((serve(),), tls=Tls(str(tmp_path / "lost.pem"))))
    assert line == f"cannot read the CA file {tmp_path}/lost.pem: No such file or directory"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: f"Émis par le club\n{text.replace(chr(10), '  ')}".encode(),
        ssl.PEM_cert_to_DER_cert,
    ],
    ids=["Windows", "UTF-16", "UTF-16 with no mark", "pasted from a mail", "DER"],
)
def test_a_ca_file_reads_the_same_however_it_was_saved(ca, tmp_path, save):
    (tmp_path / "saved").write_bytes(save(Path(ca.file).read_text()))
    assert read_certificates(str(tmp_path / "saved"), "it") == Path(ca.file).read_text()


def test_a_referee_names_what_is_wrong_with_its_files(ca, tmp_path):
    (cert, key), (_, other_key) = ca.issue("arena.test"), ca.issue("arena.test")
    cut, locked = tmp_path / "cut", tmp_path / "locked"
    lines = Path(cert).read_text().splitlines(keepends=True)
    cut.write_text("".join(lines[:3] + lines[-1:]))
    locked.write_text(
        "-----BEGIN ENCRYPTED PRIVATE KEY-----\nAA\n-----END ENCRYPTED PRIVATE KEY-----"
    )
    for files, cause in [
        ((cert, other_key), "is not the key of the certificate"),
        ((key, cert), "holds no certificate"),
        ((cert, cert), "holds no private key"),
        ((cut, key), "damaged"),
        ((cert, locked), "needs a passphrase"),
        ((cert, tmp_path / "lost"), "cannot read the key file .*lost: No such file"),
        ((tmp_path, key), "cannot read the certificate file .*Is a directory"),
        ((cert, ""), "needs both"),
        (("", key), "needs both"),
        (ca.issue("ada@arena.test"), "names no host"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            Certificate.for_host("127.0.0.1", *map(str, files), insecure=True)


def test_a_key_that_is_damaged_or_weak_is_named(ca, tmp_path):
    cert, key = ca.issue("arena.test")
    lines = Path(key).read_text().splitlines(keepends=True)
    Path(key).write_text("".join(lines[:2] + lines[-1:]))
    with pytest.raises(InvalidInput, match="holds a key that is damaged"):
        Certificate(cert, key)
    request = "req -x509 -nodes -subj /CN=a -addext subjectAltName=DNS:a.test -newkey"
    for options, cause in [
        ("rsa:1024", "too weak"),
        ("rsa:2048 -addext extendedKeyUsage=clientAuth", "is not a server's"),
    ]:
        command = [need("openssl"), *f"{request} {options}".split(), "-out", cert, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        with pytest.raises(InvalidInput, match=cause):
            Certificate(cert, key)


def test_a_certificate_bears_its_names_and_one_label_for_a_star(ca):
    certificate = Certificate(*ca.issue("arena.test", "*.club.test", "10.0.0.1", "::1"))
    assert all(map(certificate.bears, ["Arena.Test", "one.club.test", "10.0.0.1", "0:0::1"]))
    assert not any(map(certificate.bears, ["club.test", "a.b.club.test", "10.0.0.2", ""]))


def test_only_loopback_goes_without_tls_unasked():
    for host in ("127.0.0.1", "127.8.0.1", "localhost", "::1"):
        assert Certificate.for_host(host, "", "", insecure=False) is None
    for host in ("0.0.0.0", "::", "0"):
        assert Certificate.for_host(host, "", "", insecure=True) is None
        with pytest.raises(InvalidInput, match="--insecure"):
            Certificate.for_host(host, "", "", insecure=False)


@pytest.mark.parametrize(
    ("host", "names", "public"),
    [
        ("0.0.0.0", ["localhost", "127.0.0.1", "arena.test"], "arena.test"),
        ("0.0.0.0", ["arena.test", "one.club.test"], "one.club.test"),
        ("0.0.0.0", ["*.club.test"], "one.club.test"),
        ("0.0.0.0", ["*.other.test"], "one.club.test"),
        ("127.0.0.1", ["arena.test"], "127.0.0.1"),
    ],
)
def test_a_referee_gives_out_a_name_that_its_certificate_bears(
    ca, monkeypatch, host, names, public
):
    monkeypatch.setattr(socket, "gethostname", lambda: "one.club.test")
    assert public_host(host, Certificate(*ca.issue(*names))) == public


def test_a_referee_known_by_its_public_name_is_reached_at_the_address_given_for_it(monkeypatch):
    monkeypatch.setenv("ARENA_URL", "grpcs://127.0.0.1:7,127.0.0.1:8")
    monkeypatch.setenv("ARENA_TLS_NAME", "arena.test")
    tls = Tls(name="arena.test")
    assert Endpoint.of_referee("arena.test:8", "t") == Endpoint(("127.0.0.1:8",), "t", tls)
    assert Endpoint.of_referee("two.test:8", "t") == Endpoint(("two.test:8",), "t", tls)


def test_a_program_is_told_the_endpoints_tls_and_no_other(monkeypatch):
    monkeypatch.setenv("ARENA_TLS_NAME", "stale.test")
    told = BotCommand.environment(Endpoint(("a:1", "b:2"), "t", Tls("/ca.pem")))
    assert (told["ARENA_URL"], told["ARENA_TLS_CA"]) == ("grpcs://a:1,grpcs://b:2", "/ca.pem")
    assert "ARENA_TLS_NAME" not in told


@pytest.mark.parametrize(
    ("url", "cause"), [("grpcs://a,grpc://b", "mixes"), ("grcps://a:1", "must be host:port")]
)
def test_a_url_that_leaves_tls_in_doubt_is_refused(url, cause):
    with pytest.raises(InvalidInput, match=cause):
        Endpoint.at(url)
