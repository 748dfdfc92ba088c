import io

import fsspec
import pytest

from arena.errors import InvalidInput, Unavailable
from arena.files.uploads.archive import repack
from arena.store.upload_folder import UploadFolder
from tests.files.uploads.samples import BOT, zipped


@pytest.fixture(params=["", "file://", "memory://"])
def url(request, tmp_path):
    return f"{request.param}{tmp_path}/the uploads"


def canonical(source=BOT):
    file = io.BytesIO()
    return repack(io.BytesIO(zipped({"bot.py": source})), file).hash, file


def names(url):
    files, root = fsspec.url_to_fs(url)
    return [path.rpartition("/")[2] for path in files.find(root)]


def test_what_is_put_is_fetched_by_another_host(url, tmp_path):
    hash, file = canonical()
    UploadFolder(url).put(hash, file)
    UploadFolder(url).fetch(hash, tmp_path / "copy.zip")
    UploadFolder(url).put(hash, tmp_path / "copy.zip")
    assert (tmp_path / "copy.zip").read_bytes() == file.getvalue()
    assert names(url) == [f"{hash}.zip"]


def test_a_file_that_is_missing_damaged_or_another_is_not_fetched(url, tmp_path):
    (hash, file), folder, copy = canonical(), UploadFolder(url), tmp_path / "copy.zip"
    for stored, cause in (
        (None, "not there"),
        (io.BytesIO(file.getvalue()[:-30]), "damaged"),
        (canonical(BOT + b" ")[1], "damaged"),
    ):
        if stored:
            folder.put(hash, stored)
        with pytest.raises(Unavailable, match=cause):
            folder.fetch(hash, copy)
        assert not copy.exists()


def test_a_write_that_fails_leaves_what_was_there_and_no_more(url, tmp_path):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError(28, "No space left on device")
            return super().read(10)

    (hash, file), folder = canonical(), UploadFolder(url)
    folder.put(hash, file)
    with pytest.raises(Unavailable, match="No space left") as refusal:
        folder.put(hash, Failing(file.getvalue()))
    assert tmp_path.name not in str(refusal.value)
    assert names(url) == [f"{hash}.zip"]
    folder.fetch(hash, tmp_path / "copy.zip")


def test_a_folder_that_is_not_there_is_told_from_one_that_lacks_a_file(url):
    with pytest.raises(Unavailable, match="cannot read the folder of uploads"):
        UploadFolder(url).check()
    UploadFolder(url).put(*canonical())
    UploadFolder(url).check()


def test_a_url_of_an_unknown_kind_is_refused_at_once():
    with pytest.raises(InvalidInput, match="ARENA_UPLOADS cannot be used"):
        UploadFolder("nonesuch://uploads")
