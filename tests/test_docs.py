import re

import pytest
from driving import ROOT

import lpdg_viz
from lpdg_viz.hosts.streamlit import server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!https:)([^)#]+)", text) if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda *_, opening: opening.problem)  # it would never return
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)


def test_every_public_name_and_option_is_documented():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in [*lpdg_viz.__all__, *lpdg_viz.Options.specs()] if f"`{name}" not in text] == []


def test_ci_runs_the_readmes_test_command():
    command = next(line for line in PAGES[0].read_text(encoding="utf-8").splitlines() if line.endswith("pytest"))
    assert command in (ROOT / ".ci" / "run").read_text()
