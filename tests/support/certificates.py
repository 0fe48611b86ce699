"""A throwaway certificate authority, for `localhost` and 127.0.0.1, and its files."""

import asyncio
import datetime
import ipaddress
import ssl
import tempfile
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from dealerd.runtime.addresses import split_address

FILES = ("tls.crt", "tls.key", "ca.crt")
PEM = serialization.Encoding.PEM
LOOPBACK = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]


class Authority:
    def __init__(self):
        self._key = ec.generate_private_key(ec.SECP256R1())
        may_sign = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        self.pem = self._sign("ca", self._key, x509.BasicConstraints(True, None), may_sign)

    def issue(self, name, *, hosts=(), hours=(-1, 24)):
        """A certificate and its key, in PEM. It is valid between these hours from now."""
        key = ec.generate_private_key(ec.SECP256R1())
        private = key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        names = x509.SubjectAlternativeName([*LOOPBACK, *map(x509.DNSName, hosts)])
        return self._sign(name, key, names, hours=hours), private.decode()

    def _sign(self, name, key, *extensions, hours=(-1, 24)):
        now = datetime.datetime.now(datetime.UTC)
        builder = (
            x509.CertificateBuilder()
            .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
            .issuer_name(x509.Name.from_rfc4514_string("CN=ca"))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now + datetime.timedelta(hours=hours[0]))
            .not_valid_after(now + datetime.timedelta(hours=hours[1]))
        )
        identifiers = (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        )
        for extension in (*extensions, *identifiers):
            critical = isinstance(extension, x509.BasicConstraints)
            builder = builder.add_extension(extension, critical)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM).decode()


class MountedSecret:
    """`tls.crt`, `tls.key` and `ca.crt` in a folder, changed as Kubernetes does: by one link."""

    def __init__(self, folder, cert, key, ca):
        self.folder = folder
        folder.mkdir()
        self.write(cert, key, ca)
        for name in FILES:
            (folder / name).symlink_to(f"..data/{name}")

    def write(self, cert, key, ca):
        version = Path(tempfile.mkdtemp(prefix="..", dir=self.folder))
        for name, pem in zip(FILES, (cert, key, ca), strict=True):
            (version / name).write_text(pem)
        (self.folder / "..next").symlink_to(version.name)
        (self.folder / "..next").replace(self.folder / "..data")

    def files(self, prefix="tls"):
        """The settings that name the files."""
        parts = ("cert", "key", "ca") if prefix == "tls" else ("cert", "key")
        pairs = zip(parts, FILES, strict=False)
        return {f"{prefix}_{part}_file": self.folder / name for part, name in pairs}

    def settings(self, prefix="tls"):
        """Those, and the values that a process reads from them as it starts."""
        files = self.files(prefix)
        values = {name.removesuffix("_file"): path.read_text() for name, path in files.items()}
        return files | {name: pem.strip() for name, pem in values.items()}


async def served_name(address, ca):
    """The common name in the certificate that a server shows to a new connection."""
    context = ssl.create_default_context(cadata=ca)
    context.set_alpn_protocols(["h2", "http/1.1"])
    _, writer = await asyncio.open_connection(*split_address(address), ssl=context)
    [[(_, name)]] = writer.get_extra_info("peercert")["subject"]
    writer.transport.abort()
    return name
