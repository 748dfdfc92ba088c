"""Bots as people lay them out. Each gets ready only if it has read its data."""

from arena.programs.toolchains import toolchain
from tests.needs import lacking

STARTERS = ("c", "cpp", "rust", "java", "javascript")

SHELL = """\
[shell]
title = "Shell"
suffixes = [".sh"]
version = ["bash", "--version"]
run = ["bash", "{entry}"]
"""
SHELL_BOT = """\
while read -r word rest; do
    case $word in isready) echo ready ;; legal) move=${rest%%,*} ;; go) echo "$move" ;; esac
done
"""

_C_LOOP = b"""\
#include <stdio.h>
#include <string.h>
#include "lib/data.h"
int main(void) {
    char line[999], move[99];
    while (fgets(line, sizeof line, stdin)) {
        if (!strcmp(line, "isready\\n")) puts(word());
        sscanf(line, "legal %98[^,\\n]", move);
        if (!strncmp(line, "go", 2)) puts(move);
        fflush(stdout);
    }
}
"""
_C_DATA = b"""\
#include <stdio.h>
const char *word(void) { static char read[9]; return fgets(read, 6, fopen("word.txt", "r")); }
"""
FOLDERS = {
    "c": {
        "README.md": b"# Mine",
        "src/player.c": _C_LOOP,
        "src/lib/data.h": b"const char *word(void);",
        "src/lib/data.c": _C_DATA,
        "src/word.txt": b"ready",
        "tests/check.c": b"int main(void) { broken }",
    },
    "rust": {
        "Cargo.toml": b"[package]",
        "word.txt": b"ready",
        "src/data.rs": b'pub fn word() -> String { std::fs::read_to_string("word.txt").unwrap() }',
        "src/main.rs": b"""mod data;
            fn main() {
                let mut first = String::new();
                for line in std::io::stdin().lines().map(Result::unwrap) {
                    if line == "isready" { println!("{}", data::word()) }
                    if let Some(moves) = line.strip_prefix("legal ") {
                        first = moves.split(", ").next().unwrap().into()
                    }
                    if line.starts_with("go") { println!("{first}") }
                }
            }""",
    },
    "java": {
        "word.txt": b"ready",
        "src/org/ada/Data.java": b"""package org.ada;
            import java.nio.file.*;
            class Data { static String word() throws Exception {
                new java.security.SecureRandom().nextInt();
                return Files.readString(Path.of("word.txt")); } }""",
        "src/org/ada/Player.java": b"""package org.ada;\nclass Helper {}\npublic class Player {
                static class Inner {}
                public static void main(String[] arguments) throws Exception {
                    String move = "";
                    for (var input = new java.util.Scanner(System.in); input.hasNextLine(); ) {
                        String line = input.nextLine();
                        if (line.equals("isready")) System.out.println(Data.word());
                        if (line.startsWith("legal")) move = line.substring(6).split(",")[0];
                        if (line.startsWith("go")) System.out.println(move);
                    }
                }
            }""",
    },
    "javascript": {
        "package.json": b'{"type": "module"}',
        "word.txt": b"ready",
        "node_modules/first/index.js": b'module.exports = (line) => line.slice(6).split(",")[0];',
        "index.js": b"""import first from "first";
            import fs from "fs";
            import lines from "readline";
            let move;
            for await (const line of lines.createInterface({ input: process.stdin })) {
                if (line === "isready") console.log(fs.readFileSync("word.txt", "utf8"));
                if (line.startsWith("legal")) move = first(line);
                if (line.startsWith("go")) console.log(move);
            }""",
    },
}


def _agent(imports="", load="pass", more=""):
    return f"""\
import json, pickle
from arena.sdk import Bot
{imports}
{more}
class Mine(Bot):
    games = ["single-pack"]

    @classmethod
    def load(cls):
        {load}

    def move(self, view):
        {load}
        return pick(view)
""".encode()


_PICK = "def pick(view): return view.legal[0]"
_WEIGHTS = "assert json.load(open({})) == 7"
_PICKLED = b"\x80\x02c__main__\nModel\n)\x81."
"""What `pickle.dumps(Model())` gives in a file that is run as a script."""


def _package(at, imports, **more):
    files = {"__init__.py": b"", "pick.py": _PICK.encode(), "agent.py": _agent(imports, **more)}
    return {f"{at}{name}": content for name, content in files.items()}


_MAIN = {"main.py": b"from mybot.agent import Mine"}
PYTHON_LAYOUTS = {
    "relative imports": (_package("mybot/", "from .pick import pick") | _MAIN, "main.py"),
    "absolute imports": (
        _package("mybot/", "from mybot.pick import pick") | {"README.md": b""},
        "mybot/agent.py",
    ),
    "a package alone": (_package("mybot/", "from mybot.pick import pick"), "mybot/agent.py"),
    "a package alone, relative": (_package("mybot/", "from .pick import pick"), "mybot/agent.py"),
    "a package with no mark": (
        {"mybot/pick.py": _PICK.encode(), "mybot/agent.py": _agent("from .pick import pick")},
        "mybot/agent.py",
    ),
    "the class in the package's own file": (
        _package("mybot/", "from . import pick as picks; pick = picks.pick")
        | {"mybot/__init__.py": b"from .agent import Mine", "README.md": b""},
        "mybot/__init__.py",
    ),
    "src": (
        _package("src/mybot/", "from mybot.pick import pick", load=_WEIGHTS.format("'data/w.json'"))
        | {"data/w.json": b"7", "pyproject.toml": b""},
        "src/mybot/agent.py",
    ),
    "src, with an entry above": (
        _package("src/mybot/", "from .pick import pick") | _MAIN,
        "main.py",
    ),
    "an entry that chooses its class": (
        _package("mybot/", "from .pick import pick") | _MAIN | {"mybot/old.py": _agent(load="1/0")},
        "main.py",
    ),
    "data beside it, and a README above": (
        {
            "README.md": b"",
            "code/bot.py": _agent(_PICK, _WEIGHTS.format("'w.json'")),
            "code/w.json": b"7",
        },
        "code/bot.py",
    ),
    "data by a name that is formatted": (
        {
            "README.md": b"",
            "code/bot.py": _agent(_PICK, _WEIGHTS.format("f'weights_{3 + 4}.json'")),
            "code/weights_7.json": b"7",
        },
        "code/bot.py",
    ),
    "a pickle of a script's": (
        {
            "bot.py": _agent(_PICK, "pickle.load(open('m.pkl', 'rb')).ok", "class Model: ok = 1"),
            "m.pkl": _PICKLED,
        },
        "bot.py",
    ),
}
"""Each with the file that an author might name."""


def need_toolchain(language):
    return toolchain(language) or lacking(f"needs a toolchain for {language}")
