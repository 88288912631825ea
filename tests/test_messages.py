"""The viewer and the pages keep to workspace/messages.py. Run this file to renew the viewer's copy of those types."""

import ast
import json
import re
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict

import lpdg_viz
from lpdg_viz.history.packing import unpack
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.messages import COMMANDS, PLAYGROUND_COMMANDS, State

PACKAGE = Path(lpdg_viz.__file__).parent
DECLARATIONS = PACKAGE / "viewer" / "src" / "messages.d.ts"
ALL_COMMANDS = COMMANDS | PLAYGROUND_COMMANDS
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}


def typescript(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        return members(kind.__annotations__)
    if origin in (Literal, Union, UnionType):
        return " | ".join(map(json.dumps if origin is Literal else typescript, parts))
    form = {list: "{}[]", dict: "Record<{}, {}>", NotRequired: "{}"}.get(origin)
    return form.format(*map(typescript, parts)) if form else PLAIN[kind]


def members(fields, space=" "):
    lines = [f"{name}{'?' * (get_origin(kind) is NotRequired)}: {typescript(kind)};" for name, kind in fields.items()]
    return "{" + space + space.join(lines) + space[0] + "}"


def declarations():
    commands = "".join(f"\n  | {members({'do': Literal[name]} | fields)}" for name, fields in ALL_COMMANDS.items())
    state = members(State.__annotations__ | {"arrays": dict[str, Any]}, "\n  ")
    return (
        "// @generated from lpdg_viz/workspace/messages.py by `python tests/test_messages.py`. Do not edit.\n"
        f"export type Command ={commands};\n\nexport type State = {state};\n"
    )


def commands_in(kind):
    """The name and fields of each request in the workspace's code: `case` patterns, or literals for a form to send."""
    for path in (PACKAGE / "workspace").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, kind) and getattr(next(iter(node.keys), None), "value", None) == "do":
                names = ast.walk(node.patterns[0]) if kind is ast.MatchMapping else node.values[:1]
                fields = {key.value for key in node.keys[1:]}
                yield from ((name.value, fields) for name in names if isinstance(name, ast.Constant))


def test_the_viewers_types_are_fresh():
    assert DECLARATIONS.read_text() == declarations(), "run python tests/test_messages.py"


def test_the_pages_handle_exactly_the_commands_that_are_typed():
    handled = list(commands_in(ast.MatchMapping))
    assert {name for name, _ in handled} == set(COMMANDS)
    for name, fields in handled + list(commands_in(ast.Dict)):
        assert fields <= set(COMMANDS[name]), name


def test_scripts_that_tsc_does_not_check_name_only_those_commands():
    scripts = "".join(path.read_text(encoding="utf-8") for path in DECLARATIONS.parent.rglob("*.js"))
    assert set(re.findall(r'\bdo: "(\w+)"', scripts)) <= set(ALL_COMMANDS)


def test_the_state_has_exactly_the_fields_that_are_typed():
    page = Explorer()
    page.command({"do": "arrive", "query": "example=triangle", "isLink": True})
    page.settle()
    assert set(unpack(page.blocks["state"])[0]) - {"arrays"} == set(State.__annotations__)


if __name__ == "__main__":
    DECLARATIONS.write_text(declarations())
