"""The certificate that a box makes for itself when it is given none."""

import ipaddress
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from appliance.system.files import replacing
from appliance.web.guard import is_address

LIFETIME = timedelta(days=820)  # Apple's devices refuse a certificate that lasts over 825 days.
RENEW_BEFORE = timedelta(days=90)


def own_certificate(path: Path, hosts: Sequence[str]) -> str:
    """See that `path` holds a key and a current certificate for these hosts. Gives its fingerprint."""
    now = datetime.now(timezone.utc)
    names = x509.SubjectAlternativeName(
        x509.IPAddress(ipaddress.ip_address(host))
        if is_address(host)
        else x509.DNSName(host.encode("idna").decode())
        for host in hosts
    )
    certificate = x509.load_pem_x509_certificate(path.read_bytes()) if path.exists() else None
    if (
        certificate is None
        or certificate.not_valid_after_utc < now + RENEW_BEFORE
        or certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value != names
    ):
        certificate = _create(path, names, now)
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def _create(path: Path, names: x509.SubjectAlternativeName, now: datetime) -> x509.Certificate:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Roombox")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(names, critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        draft.write_bytes(certificate.public_bytes(pem) + secret)
    return certificate
