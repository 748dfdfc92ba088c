"""`arena doctor`."""

from typing import Annotated

import typer

from arena.cli.operating.on_store import Data, require_unix
from arena.cli.output import Json, out, print_json
from arena.settings import DataFolder

app = typer.Typer()

_STYLES = {"warning": "yellow", "failed": "red", "skipped": "dim"}


@app.command()
def doctor(
    data: Data = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Try a sandbox here, whatever the runners say.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the disk, Redis, referees, certificates, sign-in and the sandbox; print each fix.

    Run it on a server, with the settings of the parts there. The exit status is 1 if a check fails.

    Example: ARENA_REDIS_URL=redis://store:6379 arena doctor
    """
    require_unix()

    from arena.stack.doctor import examine

    findings = []
    for finding in examine(DataFolder.find(data), sandbox=sandbox):
        findings.append(finding)
        if not as_json:
            line = f"{finding.state:<8} {finding.check:<12} {finding.detail}"
            out.print(line, style=_STYLES.get(finding.state))
            if finding.fix:
                out.print(f"{'':<21} Fix: {finding.fix}")
    sound = all(finding.state != "failed" for finding in findings)
    if as_json:
        print_json({"ok": sound, "findings": [finding._asdict() for finding in findings]})
    if not sound:
        raise typer.Exit(1)
