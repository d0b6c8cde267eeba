"""Write the reference pages and the type stub from the code: python -m scripts.reference"""

import inspect
import json
from pathlib import Path

import typer

from scripts import stub
from winnowed.api.operations import AREAS, operations_of
from winnowed.cli.root import build
from winnowed.config import Settings

GENERATED = "<!-- Written by `python -m scripts.reference`. Edit the code, not this page. -->"


def page(title, introduction, *sections):
    return "\n\n".join([f"# {title}", GENERATED, inspect.cleandoc(introduction), *sections]) + "\n"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(one_cell(cell) for cell in line) + " |" for line in lines)


def one_cell(text):
    return " ".join((text or "").split()).replace("|", "\\|")


def settings_page():
    schema = Settings.model_json_schema()["properties"]
    rows = []
    for name, field in Settings.model_fields.items():
        unset = field.default_factory or field.default is None
        choices = ", ".join(f"`{choice}`" for choice in schema[name].get("enum", ()))
        meaning = f"{field.description} {f'One of {choices}.' if choices else ''}"
        rows.append((f"`{name}`", "" if unset else f"`{json.dumps(field.default)}`", meaning))
    introduction = """
        A setting comes from the first of these that has it:

        1. A keyword of `Brain`, as in `Brain(profile="noisy")`.
        2. A variable, as in `WINNOWED_PROFILE=noisy`. Write lists and tables as JSON.
        3. The TOML file that `WINNOWED_CONFIG` names, or else `winnowed/config.toml` in your
           configuration folder (`~/.config` on Linux). No file is read from the working folder, so
           a cloned repository cannot redirect your store or your LLM.

        The store defaults to `winnowed` in your data folder (`~/.local/share` on Linux)."""
    return page("Settings", introduction, table(("Setting", "Default", "Meaning"), rows))


def usage(parameter):
    if parameter.param_type_name == "argument":
        return parameter.name.upper() if parameter.required else f"[{parameter.name.upper()}]"
    return max(parameter.opts, key=len)


def commands(group, prefix=""):
    for name, command in sorted(group.commands.items()):
        if command.hidden:
            continue
        words = [usage(each) for each in command.params if not getattr(each, "hidden", False)]
        arguments = [word for word in words if not word.startswith("-")]
        options = " ".join(f"`{word}`" for word in words if word not in (*arguments, "--json"))
        summary = (command.help or "").split("\n\n")[0]
        yield f"`{' '.join([prefix + name, *arguments])}`", summary, options
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")


def cli_page():
    root = typer.main.get_command(build())
    introduction = """
        `winnowed [OPTIONS] COMMAND`. Add `--json` after a command for JSON, or `--help` for its
        details. Results go to standard output; progress and errors go to standard error. The exit
        status is 0 for success, 1 for a failure, 2 for bad input or settings, and 3 for an id that
        does not exist."""
    options = table(("Option", "Meaning"), [(f"`{usage(p)}`", p.help) for p in root.params])
    return page(
        "Commands", introduction, options, table(("Command", "Does", "Options"), commands(root))
    )


def signature(operation):
    bare = [p.replace(annotation=p.empty) for p in operation.signature.parameters.values()]
    return f"`{operation.name}{inspect.Signature(bare)}`"


def operations_page():
    introduction = """
        Each operation is a method of `Brain`, a coroutine of `AsyncBrain` and, unless it is marked
        local, a route of the [HTTP API](http.md). `help(brain.recall)` shows the types. The
        [SDK guide](sdk.md) covers opening a brain, scopes and errors."""
    sections = []
    for area in AREAS:
        rows = [
            (signature(each), each.doc.split("\n\n")[0] + (" Local." if each.local else ""))
            for each in operations_of(area).values()
        ]
        sections += [
            f"## {area.__name__.removesuffix('Operations')}",
            table(("Call", "Does"), rows),
        ]
    return page("Operations", introduction, *sections)


PAGES = {"settings.md": settings_page, "cli.md": cli_page, "operations.md": operations_page}

if __name__ == "__main__":
    for name, render in PAGES.items():
        (Path(__file__).parent.parent / "docs" / name).write_text(render())
    stub.PATH.write_text(stub.stub())
