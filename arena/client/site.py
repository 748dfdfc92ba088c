"""The calls about the web site."""

from arena.client.connection import BaseClient
from arena.v1 import site_pb2
from arena.v1.site_pb2_grpc import SiteServiceStub
from arena.wire.arguments import text


class SiteCalls(BaseClient):
    def site(self) -> site_pb2.Site:
        request = site_pb2.GetSiteRequest()
        return self._read(lambda channel: SiteServiceStub(channel).GetSite, request).site

    def update_site(
        self,
        *,
        title: str | None = None,
        description: str | None = None,
        contact: str | None = None,
        announcement: str | None = None,
        install: str | None = None,
        address: str | None = None,
    ) -> site_pb2.Site:
        """What is None stays as it is, and what is empty is unset."""
        site = site_pb2.Site(
            title=title and text(title),
            description=description and text(description),
            contact=contact and text(contact),
            announcement=announcement and text(announcement),
            install=install and text(install),
            address=address and text(address),
        )
        request = site_pb2.UpdateSiteRequest(site=site)
        return self._write(lambda channel: SiteServiceStub(channel).UpdateSite, request).site
