"""A private CA, and certificates of its signing, as files."""

from datetime import UTC, datetime, timedelta

import trustme


class Authority:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._ca, self._issued = folder, trustme.CA(), 0
        self.file = str(folder / "ca.pem")
        self._ca.cert_pem.write_to_path(self.file)

    def issue(self, *names, days=(-1, 1)):
        """The paths of a certificate and its key. It is good between those `days` from now."""
        self._issued += 1
        start, end = (datetime.now(UTC) + timedelta(each) for each in days)
        leaf = self._ca.issue_cert(*names, not_before=start, not_after=end)
        paths = [str(self._folder / f"{self._issued}.{kind}") for kind in ("crt", "key")]
        leaf.cert_chain_pems[0].write_to_path(paths[0])
        leaf.private_key_pem.write_to_path(paths[1])
        return paths
