"""Uploads whose last byte has come, and that are yet to be versions."""

from arena.store import Store
from arena.store.upload_folder import UploadFolder


async def finish_arrivals(store: Store, folder: UploadFolder) -> None:
    """Runs for as long as a referee does."""
