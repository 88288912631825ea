"""The command line and the Python program that reproduce a run, for the Share tab.

Both stop at the step on show. If that is step 0, they run to the end.
"""

import ast
import re
import shlex
from dataclasses import replace
from typing import Any

from lpdg_viz.exports.saved import steering_in
from lpdg_viz.history.edits import brushings, typed_tables, with_settings_of
from lpdg_viz.history.events import SETTING, Edit, Event, format_events
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.kind import keywords
from lpdg_viz.problems.parameters import OWN_BUILD
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Settings
from lpdg_viz.solver.options import Options, own_choices
from lpdg_viz.solver.strategies.own import PLUGIN_FILES
from lpdg_viz.workspace.links import Link, run_texts

# PowerShell takes curly quotes for straight ones, and cmd.exe expands %NAME%.
_SPECIAL_IN_QUOTES = re.compile(r'[$`"\\!\n“”„]|%.*%')
_PRINT = "print(frame.status, frame.energy, frame.lower_bound)"


def command_of(link: Link) -> str:
    """Return the `lpdg` command for a run, or "" if its kind of problem has none.

    The command expects uploaded files in the present folder, under the names that they were uploaded with.
    """
    link, (names, note) = _so_far(link), _file_names(link)
    kind, flags = link.recipe.kind, {role: f"./{name}" for role, name in names.items()}
    flags = {"against" if role == "given" else role: path for role, path in flags.items()}
    texts = run_texts(link)
    if "audit" in flags:
        return ""
    if kind.name == "saved":
        words, texts = ["replay", flags.pop("run")], {}
        words += _since_saving(link) or ["--continue"] * ("initial" in flags)
    elif kind.command:
        words = [kind.command, *(flags.pop(role) for role in kind.needed)]
    elif kind.is_example:
        words, flags = ["example", kind.name], flags | ({"data": "DIR"} if kind.is_from_data else {})
    else:
        return ""
    specs = kind.settings.specs() | Options.specs()
    for name, text in (flags | texts | ({"stop_at_step": str(link.step)} if link.step else {})).items():
        flag = name.replace("_", "-")
        if name in specs and specs[name].kind is bool:
            words.append(f"--{flag}" if text == "true" else f"--no-{flag}")
        else:
            words += [f"--{flag}={text}"] if text[:1] in ("", "-") else [f"--{flag}", text]
    plugins, unknown = _plugins(link)
    words += [word for file in plugins for word in ("--plugin", f"./{file}")]
    words += (
        ["--plugin", f"./{file}"] if (file := PLUGIN_FILES.get(("kind", kind.name))) not in (None, *plugins) else []
    )
    note += [f"# Add --plugin FILE.py, with a file that calls {call}" for call in unknown]
    return "\n".join([*note, " ".join(map(_quoted, ["lpdg", *words]))])


def _plugins(link: Link) -> tuple[list[str], list[str]]:
    """Return the plugin files for the run's own scores and families, and a `register_` call for any with no file."""
    used = own_choices([link.options, *(event.options for event in link.events.values())])
    unknown = [f"register_{role}({name!r}, ...)" for role, name in used if (role, name) not in PLUGIN_FILES]
    return list(dict.fromkeys(PLUGIN_FILES[each] for each in used if each in PLUGIN_FILES)), unknown


def _so_far(link: Link) -> Link:
    """Return the link without the events that come after the step on show."""
    return link._replace(
        events={step: event for step, event in link.events.items() if step < link.step or not link.step}
    )


def _since_saving(link: Link) -> list[str]:
    """Return the flags that repeat what has been done to a saved run since it was opened."""
    saved, head = steering_in(dict(link.recipe.files)["run"])
    now = RunRecord(link.options, link.events)
    for first in sorted({0, *saved.events, *now.events}):
        was, event = saved.events.get(first, Event()), now.events.get(first, Event())
        event = replace(event, options=now.options_after(first))
        differs = replace(was, options=saved.options_after(first)) != event
        if differs and (first < link.step or not link.step):
            before, later = saved.options_after(first - 1), {at: now.events[at] for at in now.events if at > first}
            # An event that only undoes the file's has no text, so it is written as a change to the same value.
            opening = format_events(before, {first: event}) or f"{first}:batch={before.batch}"
            rest = format_events(now.options_after(first), later)
            return ["--continue", "--changes", f"{opening};{rest}".rstrip(";")]
    return ["--continue"] if link.step > head else []


def _file_names(link: Link) -> tuple[dict[str, str], list[str]]:
    """Return a file name for each role, and a comment that explains any renaming of files that share a name."""
    files = [*link.recipe.files, *link.labellings.items()]
    names, renamed = {role: file.name for role, file in files}, []
    for role, file in files:
        if any(other.name.lower() == file.name.lower() and other.content != file.content for _, other in files):
            names[role] = re.sub(r"[^\w.-]", "_", f"{role}-{file.name}")
            renamed.append(f"the {role} file as {names[role]}")
    return names, [f"# Some files share a name. Save {' and '.join(renamed)}"] if renamed else []


def _quoted(word: str) -> str:
    """Quote a word so that sh, cmd.exe and PowerShell all read it alike or, if that is impossible, for sh."""
    if re.fullmatch(r"[\w+=:./-]+", word, re.ASCII):
        return word
    return shlex.quote(word) if _SPECIAL_IN_QUOTES.search(word) else f'"{word}"'


def python_of(link: Link) -> str:
    """Return a Python program that repeats the run, and leaves its last frame in the variable `frame`."""
    link, (files, note) = _so_far(link), _file_names(link)
    audited = files.pop("audit", None)
    own = {role: f"labelling_for(problem, {files.pop(role)!r})" for role in link.labellings if role != "audit"}
    plugins, unknown = _plugins(link)
    note += [f"# First call {call}" for call in unknown] + [f"runpy.run_path({file!r})" for file in plugins]
    imports = ["import runpy"] if plugins else []
    if link.recipe.kind.name == "saved" and not (audited or _since_saving(link)):
        opening = [f"run = open_run({files['run']!r})", f"frame = run.frame({link.step or ''})"]
        return "\n".join([*imports, "from lpdg_viz import open_run", "", *note, *opening, _PRINT, ""])
    model, module = _model(link.recipe, files), link.recipe.kind.module
    is_edited = any(event.edit for event in link.events.values())
    calls = (
        node.func
        for node in ast.walk(ast.parse(_as_problem(model) if is_edited else model))
        if isinstance(node, ast.Call)
    )
    names = {
        *(["audit"] if audited else ["Options", "Solver"]),
        *(called.id for called in calls if isinstance(called, ast.Name) and called.id != OWN_BUILD),
    }
    names |= {"labelling_for"} if own else set()
    note += [f"# {OWN_BUILD} is the function that was given to explore"] if model.startswith(f"{OWN_BUILD}(") else []
    lines = imports + [f"import {name}" for name in (module, "numpy" * ("=numpy.load(" in model)) if name]
    lines += [f"from lpdg_viz import {', '.join(sorted(names))}", "", *note]
    if audited:
        run = [f"run = audit({model.removesuffix('.mrf')}, {audited!r})", f"frame = run.frame({link.step or ''})"]
        return "\n".join([*lines, *run, _PRINT, ""])
    subject, model = ("problem", model.removesuffix(".mrf")) if own else ("mrf", model)
    subject, model = ("problem", _as_problem(_model(link.recipe, files))) if is_edited else (subject, model)
    start = f", initial={own['initial']}" if "initial" in own else ""
    lines += [f"{subject} = {model}", f"solver = Solver({subject}, {_options(link.options)}{start})"]
    reached, recipe = 0, link.recipe
    for step, event in sorted(link.events.items()):
        lines += _advancing(step - reached)
        lines += [f"solver.options = {_options(event.options)}"] if event.options else []
        lines += [f"solver.add_cluster({list(event.cluster)})"] if event.cluster else []
        lines += [f"solver.offer({dict(event.labels)})"] if event.labels else []
        if event.edit and event.edits:
            recipe = with_settings_of(recipe, [event.edit]) if recipe.settings.specs() else recipe
            lines += _editing(event.edit, step, recipe, files, event.edits.built.node_count)
            keeping = (
                "" if RunRecord(link.options, link.events).options_after(step).tighten else ", keep_clusters=False"
            )
            lines.append(f"solver.update(problem{keeping})")
        reached = step + event.is_a_step
    lines += _advancing(link.step - reached) if link.step else ["while solver.status is None:", "    solver.advance()"]
    lines += [f"gaps = solver.gaps({own['given']})"] if "given" in own else []
    return "\n".join([*lines, "frame = solver.frame()", _PRINT, ""])


def _as_problem(model: str) -> str:
    return model.removesuffix(".mrf") if model.endswith(".mrf") else f"Problem('Model', {model})"


def _editing(edit: Edit, step: int, recipe: Recipe, files: dict[str, str], node_count: int) -> list[str]:
    """Return the lines that apply an edit to the variable `problem`. `recipe` has the settings after it."""
    changes = []
    if any(name.startswith(SETTING) for name, _ in edit):
        if recipe.kind.name == "saved":
            return [f"problem = open_run({files['run']!r}).problem_at({step + 1})"]
        changes.append(f"{_as_problem(_model(recipe, files))}.with_edits_of(problem)")
    for nodes, costs in typed_tables(edit):
        changes.append(f"problem.with_costs({nodes}, {costs})".replace("inf", "float('inf')"))
    for spans, label in brushings(edit, node_count):
        listed = ", ".join(f"*{span}" if len(span) > 1 else str(span.start) for span in spans)
        changes.append(f"problem.with_pins([{listed}], {label})")
    return [f"problem = {change}" for change in changes]


def _advancing(steps: int) -> list[str]:
    return [f"for _ in range({steps}):", "    solver.advance()"] if steps > 0 else []


def _model(recipe: Recipe, files: dict[str, str]) -> str:
    kind, changes = recipe.kind, _changes(recipe.settings, recipe.kind.settings)
    if kind.python:
        return kind.python(changes, **files)
    if kind.is_example:
        changes = ({"data": "DIR"} if kind.is_from_data else {}) | changes
        return f"example({kind.name!r}{', ' * bool(changes)}{keywords(changes)}).mrf"
    return 'read_uai("model.uai.LG")  # download it from the Share tab'


def _options(options: Options) -> str:
    return f"Options({keywords(_changes(options, Options()))})"


def _changes(settings: Settings, defaults: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in settings.texts_unlike(defaults)}
