"""The operator's OpenID Connect provider. Authlib is loaded only if there is one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from arena.errors import Forbidden, Unavailable, one_line, quoted
from arena.settings import ProviderSettings
from arena.store.values import Account

_SECONDS = 10
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class Provider:
    """Its methods raise `Unavailable`, with a reason that is meant for the operator."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.label, self._issuer = settings.label, settings.issuer.rstrip("/")
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{self._issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email",
                "code_challenge_method": "S256",
                "timeout": _SECONDS,
                "verify": httpx2.create_ssl_context(),  # Or each request loads the authorities.
            },
        )

    async def discover(self) -> None:
        with _failures():
            found = await self._client.load_server_metadata()
        if (issuer := str(found.get("issuer"))).rstrip("/") != self._issuer:
            raise Unavailable(f"the provider calls itself {quoted(issuer, 200)}")
        if missing := [name for name in _ENDPOINTS if not found.get(name)]:
            raise Unavailable(f"the provider has no {missing[0]}")

    async def begin(self, callback: str) -> dict[str, str]:
        """The `url` for the browser, and this attempt's `state`, `nonce` and `code_verifier`."""
        await self.discover()
        return dict(await self._client.create_authorization_url(callback))

    async def account(self, callback: str, code: str, nonce: str, verifier: str) -> Account:
        """Whose the code is. Raises `Forbidden` unless their address is verified."""
        await self.discover()
        with _failures():
            token = await self._client.fetch_access_token(
                callback, code=code, code_verifier=verifier
            )
            ours = {"iss": self._client.server_metadata["issuer"], "aud": self._client.client_id}
            expected = {name: {"essential": True, "value": value} for name, value in ours.items()}
            if not (claims := await self._client.parse_id_token(token, nonce, expected)):
                raise Unavailable("the provider gave no ID token")
            subject = claims["sub"]
            if "email_verified" not in claims:  # Some tell that only when asked.
                claims = await self._client.userinfo(token=token)
            if claims["sub"] != subject:
                raise Unavailable("the provider told of another account than its ID token did")
        if not (claims.get("email") and claims.get("email_verified") in (True, "true")):
            raise Forbidden(f"{self.label} has not verified that account's e-mail address")
        return Account(f"{self._issuer} {subject}", str(claims["email"]))


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, JoseError, httpx2.HTTPError, ValueError, KeyError) as error:
        raise Unavailable(one_line(f"{type(error).__name__} {error}")) from None
