import platform
import zipfile
from dataclasses import replace

import numpy
import pytest

from arena.errors import Unavailable


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """A folder with one wheel, and a pip that looks nowhere else."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with zipfile.ZipFile(tmp_path / "tally-1.2-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tally.py", "PINOCHLE = 40")
        about = "tally-1.2.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: tally\nVersion: 1.2\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
    return tmp_path


async def test_it_holds_the_whole_sdk_with_bytecode_and_nothing_of_the_service(own_rig):
    output = await own_rig.run("""
        import importlib.util, pkgutil, platform, numpy, arena.files, arena.sdk, sample_bots
        for package in (arena.sdk, sample_bots):
            for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
                importlib.import_module(module.name)
        arena.sdk.load_bot("counter")
        for name, module in list(sys.modules.items()):
            if cached := getattr(module, "__cached__", None):
                header, saved = open(cached, "rb").read(12), int(os.path.getmtime(module.__file__))
                assert header[4] or int.from_bytes(header[8:], "little") == saved, name
        for name in ("arena.store", "referee", "workers", "redis", "pip", "pytest"):
            assert not importlib.util.find_spec(name), name
        print(platform.python_version(), numpy.__version__)
    """)
    described = own_rig.runtime.describe()
    assert output.split() == [described.python, described.packages["numpy"]]
    assert (described.processor, described.packages["numpy"]) == (
        platform.machine(),
        numpy.__version__,
    )


@pytest.mark.long
async def test_extra_packages_are_installed_once_however_the_file_was_saved(own_rig, wheels):
    requirements = wheels / "requirements.txt"
    requirements.write_text("# für Bots\r\ntally\r\n", encoding="utf-16")
    (cache := wheels / "cache").mkdir()
    for layer in (*own_rig.runtime.cache.glob("python-*"), *own_rig.runtime.cache.glob("sdk-*")):
        (cache / layer.name).symlink_to(layer)
    own_rig.runtime = replace(own_rig.runtime, cache=cache, requirements=requirements)
    assert await own_rig.run("import tally; print(tally.PINOCHLE)") == "40\n"

    next(wheels.glob("*.whl")).unlink()
    requirements.write_text("# für Bots\ntally\n", encoding="utf-8")
    assert replace(own_rig.runtime).describe().packages["tally"] == "1.2"

    requirements.write_text("tally==2")
    with pytest.raises(Unavailable, match=r"^pip cannot install .*requirements.txt: .*tally==2.*$"):
        replace(own_rig.runtime).describe()
    assert not list(own_rig.runtime.cache.glob("extras-draft"))


def test_a_cache_that_cannot_be_written_is_named(runtime, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match=r"cannot build the sandboxes' runtime in .*file/cache"):
        replace(runtime, cache=tmp_path / "file/cache").describe()
