"""Real IRC servers on loopback: InspIRCd, with Atheme for accounts, and ngIRCd."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.certificates import self_signed
from support.needs import require
from support.synapse import free_port

START_SECONDS = 30
#: Atheme refuses to run as root, and the others would rather not.
UNPRIVILEGED = {"user": 65534, "group": 65534, "extra_groups": []} if os.name == "posix" and os.getuid() == 0 else {}


def program(name):
    path = shutil.which(name, path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
    require(path, f"{name} is not installed (apt-get install {name})")
    return path


class Daemon:
    """A server with a folder of its own, which can be killed and started again on the same port."""

    def __init__(self, name):
        self.program = program(name)
        self.folder = Path(tempfile.mkdtemp(prefix=f"teban-{name}-"))
        self.config = self.folder / "server.conf"
        self.port = free_port()
        self.process = None

    def start(self):
        if UNPRIVILEGED:
            for path in [self.folder, *self.folder.iterdir()]:
                os.chown(path, UNPRIVILEGED["user"], UNPRIVILEGED["group"])
        output = self.folder / "output"
        with output.open("w") as log:
            self.process = subprocess.Popen(
                [self.program, *self.arguments()],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **UNPRIVILEGED,
            )
        deadline = time.monotonic() + START_SECONDS
        while not self.ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{self.program} did not start:\n{output.read_text()}")
            time.sleep(0.05)

    def ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)


class InspIRCd(Daemon):
    """Offers TLS and IRCv3. With `stock_limits` its flood limits are those that Debian ships."""

    MODULES = "cap ircv3 ircv3_accounttag ircv3_chghost namesx sasl services_account spanningtree ssl_gnutls"

    def __init__(self, *, stock_limits=False, password="", modules="", more=""):
        super().__init__("inspircd")
        self.tls_port, self.link_port = free_port(), free_port()
        self.certificate = self_signed(self.folder)
        flood = 'threshold="10" recvq="8192"' if stock_limits else 'threshold="9999" commandrate="999999" recvq="1M"'
        modules = "\n".join(f'<module name="{name}">' for name in f"{self.MODULES} {modules}".split())
        self.config.write_text(f"""
            <server name="irc.test" description="Test" network="Test" id="1AA">
            <admin name="Test" nick="test" email="test@irc.test">
            <path configdir="{self.folder}" datadir="{self.folder}" logdir="{self.folder}" runtimedir="{self.folder}">
            <bind address="127.0.0.1" port="{self.port}" type="clients">
            <bind address="127.0.0.1" port="{self.tls_port}" type="clients" sslprofile="main">
            <bind address="127.0.0.1" port="{self.link_port}" type="servers">
            <sslprofile name="main" provider="gnutls" certfile="cert.pem" keyfile="key.pem" requestclientcert="no">
            <connect allow="*" {flood} hardsendq="262144" softsendq="8192" localmax="999" globalmax="999"
                     resolvehostnames="no" useident="no" password="{password}">
            <dns server="127.0.0.1" timeout="1">
            <link name="services.test" ipaddr="127.0.0.1" port="{self.link_port}" allowmask="127.0.0.1"
                  sendpass="link" recvpass="link">
            <uline server="services.test" silent="yes">
            <sasl target="services.test" requiressl="no">
            {modules}
            {more}
        """)

    def arguments(self):
        return ["--config", self.config, "--nofork", "--nopid", "--nolog"]


class NgIRCd(Daemon):
    """Has no IRCv3 and stands in for old networks."""

    def __init__(self, *, stock_limits=False):
        super().__init__("ngircd")
        self.link_port = self.port
        self.config.write_text(f"""
            [Global]
            Name = irc.test
            Info = Test
            Listen = 127.0.0.1
            Ports = {self.port}
            MotdPhrase = Test
            [Limits]
            MaxConnectionsIP = 0
            MaxPenaltyTime = {-1 if stock_limits else 0}
            [Options]
            DNS = no
            Ident = no
            PAM = no
            IncludeDir =
            [Server]
            Name = services.test
            MyPassword = link
            PeerPassword = link
            ServiceMask = *Serv
        """)

    def arguments(self):
        return ["--nodaemon", "--passive", "--config", self.config]


class Atheme(Daemon):
    """NickServ and SASL for a running server."""

    MODULES = "backend/opensex nickserv/main nickserv/register nickserv/identify nickserv/logout"

    def __init__(self, server):
        super().__init__("atheme-services")
        own = "protocol/inspircd saslserv/main saslserv/plain" if isinstance(server, InspIRCd) else "protocol/ngircd"
        modules = "\n".join(f'loadmodule "modules/{name}";' for name in f"{own} {self.MODULES}".split())
        (self.folder / "services.db").write_text("DBV 12\n")
        self.config.write_text(f"""
            {modules}
            serverinfo {{
                name = "services.test"; desc = "Test"; numeric = "00A"; recontime = 1; netname = "Test";
                hidehostsuffix = "users.test"; adminname = "Test"; adminemail = "test@irc.test";
                registeremail = "test@irc.test"; loglevel = {{ error; info; network; }};
                maxlogins = 9; maxusers = 999; auth = none; casemapping = rfc1459;
            }};
            uplink "irc.test" {{ host = "127.0.0.1"; password = "link"; port = {server.link_port}; }};
            nickserv {{ nick = "NickServ"; user = "NickServ"; host = "services.test"; real = "Accounts"; }};
            general {{ flood_msgs = 0; ratelimit_uses = 0; }};
        """)

    def arguments(self):
        return ["-n", "-c", self.config, "-D", self.folder, "-l", self.folder / "log", "-p", self.folder / "pid"]

    def ready(self):
        return "finished synching" in (self.folder / "output").read_text()
