"""Source in other languages, built on this machine."""

import json
from pathlib import Path

import pytest

from arena.errors import ArenaError, InvalidInput
from arena.files.languages import languages
from arena.files.starter import write_starter
from arena.local import play
from arena.programs.commands import command_for
from arena.programs.toolchains import toolchain
from tests.files.uploads.samples import folder
from tests.local.commands import arena
from tests.programs.sources import FOLDERS, SHELL, SHELL_BOT, STARTERS, need_toolchain


@pytest.fixture
def more_languages(tmp_path, monkeypatch):
    def use(text, encoding="utf-8"):
        (file := tmp_path / "languages.toml").write_text(text, encoding)
        monkeypatch.setenv("ARENA_LANGUAGES", str(file))
        languages.cache_clear(), toolchain.cache_clear()

    yield use
    languages.cache_clear(), toolchain.cache_clear()


@pytest.mark.long
@pytest.mark.parametrize("language", STARTERS)
def test_each_starter_beats_random(tmp_path, language):
    need_toolchain(language)
    made = json.loads(arena("new", "ada", "--language", language, "--json", cwd=tmp_path).stdout)
    done = arena("play", made["bot"], "random", "--games", 6, "--seed", 1, "--json", cwd=tmp_path)
    first, _ = json.loads(done.stdout)["standings"]
    assert (first["bot"], first["faults"]) == (Path(made["bot"]).name, 0)
    assert first["won"] >= 5


def test_the_starters_are_all_the_languages():
    assert set(STARTERS) == set(languages())


@pytest.mark.long
@pytest.mark.parametrize("language", FOLDERS)
def test_a_folder_with_data_plays_from_anywhere(tmp_path, language):
    need_toolchain(language)
    bot = folder(tmp_path / "my bot", FOLDERS[language])
    assert not any(play(str(bot), "random", game="single-pack", games=1).faults.values())


def test_a_source_is_built_once_for_each_content(tmp_path):
    need_toolchain("c")
    source = write_starter("ada", tmp_path, "c").bot
    first = command_for(str(source))
    built = Path(first.arguments[0]).stat().st_mtime_ns
    assert Path(command_for(str(source)).arguments[0]).stat().st_mtime_ns == built
    source.write_text(f"{source.read_text()}/* edited */")
    assert command_for(str(source)).version != first.version


@pytest.mark.long
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_source_is_built_however_it_was_saved(tmp_path, encoding):
    need_toolchain("java")
    source = write_starter("ada", tmp_path, "java").bot
    source.write_text(f"// Zoë\n{source.read_text()}", encoding, newline="\r\n")
    assert "Bot" in command_for(str(source)).arguments


@pytest.mark.long
def test_the_compilers_errors_reach_the_author(tmp_path):
    need_toolchain("c")
    (tmp_path / "bot.c").write_text("int main(void) {\n    return nothing;\n}\n")
    done = arena("play", "bot.c", "random", cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "arena: 'bot.c' did not compile")
    assert "bot.c:2" in done.stderr


@pytest.mark.long
def test_a_missing_toolchain_or_file_is_named(tmp_path):
    (tmp_path / "bot.rs").touch()
    done = arena("check", "bot.rs", cwd=tmp_path, PATH=str(tmp_path))
    assert "is in Rust, and this machine has no toolchain for that" in done.stderr
    assert "there is no file 'other.rs'" in arena("check", "other.rs", cwd=tmp_path).stderr


def test_an_operator_adds_a_language_as_a_row(tmp_path, more_languages):
    more_languages(SHELL, "utf-16")
    (bot := tmp_path / "bot.sh").write_text(SHELL_BOT)
    assert not any(play(str(bot), "random", game="single-pack", games=1).faults.values())
    with pytest.raises(InvalidInput, match="no starter in Shell"):
        write_starter("ada", tmp_path, "sh")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHELL.replace("run =", "rnu ="), "unknown field `rnu`"),
        (SHELL.replace('".sh"', '"sh"'), r"\$.suffixes"),
        (f"{SHELL}main = '('", "is no regular expression"),
        (SHELL.replace("[shell]", "[My]"), "one lower-case word"),
    ],
)
def test_a_faulty_row_names_its_file_and_its_cause(more_languages, text, cause):
    more_languages(text)
    with pytest.raises(ArenaError, match=f"^in .*languages.toml.*{cause}"):
        languages()
