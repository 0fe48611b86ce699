"""An outside issuer of tokens, which serves its JWK set on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Issuer:
    """`with Issuer() as issuer:`, and give a service `issuer.settings`."""

    def __init__(self):
        self.keys = {}
        self.fetches = 0
        self.is_up = True
        self.add_key("first")

    def __enter__(self):
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.fetches += 1
                self.send_response(200 if issuer.is_up else 503)
                self.end_headers()
                self.wfile.write(json.dumps(issuer.key_set()).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        self.settings = {
            "issuer": "https://accounts.example",
            "issuer_audience": "poker",
            "issuer_jwks_url": f"http://127.0.0.1:{self._server.server_port}/jwks",
        }
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_key(self, key_id):
        self.keys[key_id] = ec.generate_private_key(ec.SECP256R1())

    def key_set(self):
        as_jwk = jwt.algorithms.ECAlgorithm.to_jwk
        return {
            "keys": [
                {**as_jwk(key.public_key(), as_dict=True), "kid": key_id}
                for key_id, key in self.keys.items()
            ]
        }

    def public_pem(self):
        form = serialization.PublicFormat.SubjectPublicKeyInfo
        key = self.keys["first"].public_key()
        return key.public_bytes(serialization.Encoding.PEM, form).decode()

    def claims(self, subject, **changes):
        """A change to None leaves the claim out."""
        claims = {
            "iss": self.settings["issuer"],
            "aud": self.settings["issuer_audience"],
            "sub": subject,
            "roles": ["player"],
            "exp": time.time() + 3600,
            **changes,
        }
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, subject, key_id="first", **changes):
        claims = self.claims(subject, **changes)
        return jwt.encode(claims, self.keys[key_id], "ES256", headers={"kid": key_id})
