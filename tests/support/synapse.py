"""A real Synapse on loopback. Import the `synapse` fixture into a conftest to use it."""

import importlib.util
import itertools
import json
import random
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, suppress
from ipaddress import ip_network

import pytest

from support.certificates import self_signed
from support.needs import require

SERVER_NAME = "teban.test"
_LIFTED = {"per_second": 10_000, "burst_count": 10_000}
NO_RATE_LIMITS = {
    **dict.fromkeys(["rc_message", "rc_room_creation", "rc_joins_per_room", "rc_media_create"], _LIFTED),
    "rc_joins": dict.fromkeys(["local", "remote"], _LIFTED),
    "rc_invites": dict.fromkeys(["per_room", "per_user", "per_issuer"], _LIFTED),
}
#: Below the ports that systems give to outgoing connections, one of which could take a server's while it is down.
_PORTS = itertools.cycle(random.SystemRandom().sample(range(20_000, 32_000), 12_000))


def free_port():
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", next(_PORTS)))
            return probe.getsockname()[1]


class Synapse:
    """`settings` override the configuration. With `rate_limits`, all but sign-up and login keep their defaults."""

    def __init__(self, folder, *, rate_limits=False, listeners=(), **settings):
        require(importlib.util.find_spec("synapse"), "matrix-synapse is not installed")
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.process = None
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "resources": [{"names": ["client"]}]}
        (folder / "signing.key").write_text("ed25519 a_test " + "A" * 43)
        (folder / "log.yaml").write_text(json.dumps({"version": 1, "root": {"level": "ERROR"}}))
        config = {
            "server_name": SERVER_NAME,
            "listeners": [listener, *listeners],
            "database": {"name": "sqlite3", "args": {"database": str(folder / "synapse.db")}},
            "media_store_path": str(folder / "media"),
            "signing_key_path": str(folder / "signing.key"),
            "log_config": str(folder / "log.yaml"),
            "macaroon_secret_key": "test",
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            "report_stats": False,
            "bcrypt_rounds": 4,
            "enable_registration": True,
            "enable_registration_without_verification": True,
            "rc_registration": _LIFTED,
            "rc_login": dict.fromkeys(["address", "account", "failed_attempts"], _LIFTED),
            **({} if rate_limits else NO_RATE_LIMITS),
            **settings,
        }
        (folder / "homeserver.yaml").write_text(json.dumps(config))

    def start(self):
        command = [sys.executable, "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"]
        with (self.folder / "output.log").open("a") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        give_up = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < give_up:
            try:
                self.request("GET", "versions")
                return self
            except OSError:
                time.sleep(0.1)
        self.stop()
        raise RuntimeError("Synapse did not start:\n" + (self.folder / "output.log").read_text())

    def stop(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def request(self, method, path, body=None, token=None, api="_matrix/client"):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        request = urllib.request.Request(f"{self.url}/{api}/{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
            return json.load(response)

    def administer(self, method, path, body):
        token = self.register(name := f"admin-{secrets.token_hex(3)}", "unused")["access_token"]
        with closing(sqlite3.connect(self.folder / "synapse.db", timeout=30)) as database, database:
            database.execute("UPDATE users SET admin = 1 WHERE name LIKE ?", (f"@{name}:%",))
        return self.request(method, path, body, token, api="_synapse/admin")

    def register(self, name, password, **more):
        """The server's answer: user_id, device_id and access_token."""
        body = {"username": name, "password": password, "auth": {"type": "m.login.dummy"}, **more}
        return self.request("POST", "v3/register", body)


def federated_pair(folder):
    """Two homeservers, not yet started, that may reach each other and nothing else."""
    certificate, ports = self_signed(folder), [free_port(), free_port()]
    names = [f"127.0.0.1:{port}" for port in ports]
    listener = {"bind_addresses": ["127.0.0.1"], "type": "http", "tls": True, "resources": [{"names": ["federation"]}]}
    elsewhere = [*map(str, ip_network("0.0.0.0/0").address_exclude(ip_network("127.0.0.1"))), "2000::/3"]
    return [
        Synapse(
            folder / str(port),
            server_name=name,
            listeners=[listener | {"port": port}],
            tls_certificate_path=str(certificate),
            tls_private_key_path=str(folder / "key.pem"),
            federation_custom_ca_list=[str(certificate)],
            federation_domain_whitelist=names,
            ip_range_blacklist=elsewhere,
            # Its own waits before trying a server again run to ten minutes.
            federation={
                **dict.fromkeys(["max_short_retries", "max_long_retries"], 0),
                **dict.fromkeys(["destination_min_retry_interval", "destination_max_retry_interval"], "1s"),
            },
            rc_federation={"window_size": 1, "sleep_limit": 10_000},
        )
        for port, name in zip(ports, names, strict=True)
    ]


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    with Synapse(tmp_path_factory.mktemp("synapse")) as server:
        yield server
