"""`arena runtime`."""

import typer

from arena.cli.options import connect
from arena.cli.output import Json, out, print_json, print_table
from arena.words import size

app = typer.Typer()


@app.command()
def runtime(as_json: Json = False) -> None:
    """Show the Python, the packages, the other languages and the limits that an uploaded bot gets.

    Example: arena runtime
    """
    with connect() as client:
        offer = client.runtime()
    if as_json:
        print_json(offer)
        return
    if offer.problem:
        out.print(f"{offer.problem[0].upper()}{offer.problem[1:]}\n", style="yellow")
    for each in offer.runtimes:
        out.print(f"Python {each.python} on Linux {each.processor}, {each.libc}\n", style="bold")
        print_table(["Package", "Version"], [(one.name, one.version) for one in each.packages])
        out.print()
        if each.languages:
            rows = [(one.title, " ".join(one.suffixes), one.version) for one in each.languages]
            print_table(["Language", "Files", "Toolchain"], rows)
            out.print()
        print_table(["A sandbox", ">Limit"], [_limit(one.name, one.value) for one in each.limits])
        out.print()
    print_table(
        ["Uploads", ">Limit"],
        [
            ("one, packed", size(offer.limits.upload_bytes)),
            ("one, unpacked", size(offer.limits.unpacked_bytes)),
            ("files in one", f"{offer.limits.upload_files:,}"),
            ("all of an owner's", size(offer.limits.stored_bytes)),
        ],
    )


def _limit(name: str, value: int) -> tuple[str, str]:
    shown = size(value) if name.endswith("_bytes") else f"{value:,}"
    return name.removesuffix("_bytes").replace("_", " "), shown
