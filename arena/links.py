"""The links to the web site that an organiser sends out. Each is empty if `site` is."""


def sign_in_link(site: str, token: str, to: str = "/my") -> str:
    """No server is sent what follows `#`. The token is not last: mail would cut off a final `-`."""
    return site and f"{site}/sign-in#token={token}&next={to}"


def sign_up_link(site: str, code: str = "") -> str:
    query = f"?code={code}" if code else ""
    return site and f"{site}/sign-up{query}"
