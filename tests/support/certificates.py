import shutil
import subprocess

from support.needs import require


def self_signed(folder):
    """Write cert.pem and key.pem for 127.0.0.1, and return the certificate's path."""
    require(shutil.which("openssl"), "openssl is not installed")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem"
    subject = "-days 2 -subj /CN=teban.test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *subject.split()], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"
