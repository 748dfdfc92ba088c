"""A real OpenID Connect provider, in a process of its own on loopback."""

import sys
from contextlib import suppress

import httpx2

from arena.dashboard.provider import Provider
from arena.settings import ProviderSettings
from tests.harness import Part, free_port
from tests.waiting import eventually


class MockProvider:
    def __init__(self, folder):
        port = free_port()
        self.issuer = f"http://localhost:{port}"  # To a browser, another site than 127.0.0.1.
        strict = ["--require-registration", "true", "--require-nonce", "true"]
        command = [sys.executable, "-m", "oidc_provider_mock", "--port", str(port), *strict]
        self._process = Part(command, folder / "provider.log")
        self.http = httpx2.Client(base_url=self.issuer, trust_env=False)

    def __enter__(self):
        def answers():
            with suppress(httpx2.TransportError):
                return self.http.get("/jwks")

        eventually(answers, "the provider")
        return self

    def __exit__(self, *_):
        self.http.close()
        self._process.kill()

    def client_of(self, site, **wrong):
        """Registers the site, as its operator would."""
        asked = {"redirect_uris": [f"{site.url}/sign-in/callback"]}
        made = self.http.post("/oauth2/clients", json=asked).json()
        settings = {name: made[name] for name in ("client_id", "client_secret")}
        settings |= {"issuer": self.issuer, "label": "Example School", **wrong}
        return Provider(ProviderSettings(**settings))

    def add(self, subject, email, verified=True):
        claims = {"email": email} | ({} if verified is None else {"email_verified": verified})
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()
