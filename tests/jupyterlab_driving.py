"""A real JupyterLab on loopback, for the widget's tests and its benchmark."""

import contextlib
import json
import sys

import nbformat
from driving import PATIENCE, ROOT, App, new_context, running


@contextlib.contextmanager
def notebook(browser, folder, cells, source=ROOT):
    """Yields a tab with these cells in a notebook, none of them run."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "a.ipynb")
    settings = {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for name, values in settings.items():
        (path := folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings").parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
    env = dict.fromkeys(places, str(folder / "home")) | {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings")}
    flags = "--no-browser --allow-root --ip=127.0.0.1 --IdentityProvider.token=test --expose-app-in-browser"
    flags += " --LabApp.extension_manager=readonly --log-level=ERROR --port"
    server_command = [sys.executable, "-m", "jupyterlab", *flags.split()]
    with running(server_command, cwd=folder, env=env | {"PYTHONPATH": str(source)}) as server:
        context = new_context(browser, viewport={"width": 1366, "height": 1000})
        tab = App(browser, server.url, "lab/tree/a.ipynb?token=test", context)
        tab.page.get_by_text("| Idle").wait_for(timeout=1000 * PATIENCE)
        try:
            yield tab
        finally:
            tab.page.request.post(f"{server.url}/api/shutdown?token=test")  # and with it the kernel
            context.close()
            server.wait(60)


def finish(tab, promise):
    """Wait for a JavaScript promise, in which `session` is the notebook's. Playwright alone would wait for ever."""
    tab.page.evaluate(f"""async () => {{
      const session = jupyterapp.shell.currentWidget.sessionContext;
      const late = new Promise((_, fail) => setTimeout(fail, {1000 * PATIENCE}, new Error({promise!r})));
      await Promise.race([{promise}, late]);
    }}""")


def command(tab, name, **arguments):
    """Do what one of JupyterLab's menu items does."""
    finish(tab, f"jupyterapp.commands.execute({name!r}, {json.dumps(arguments)})")


def add_cell(tab, source):
    """Run a new cell at the end of the notebook, and return its output's element."""
    index = tab.page.evaluate(
        """(source) => {
          const { sharedModel } = jupyterapp.shell.currentWidget.content.model;
          sharedModel.addCell({ cell_type: "code", source, metadata: { trusted: true } });
          return sharedModel.cells.length - 1;
        }""",
        source,
    )
    return run_cell(tab, index)


def start_over(tab, source):
    """Replace all cells with this one, and run it."""
    tab.page.evaluate(
        """(source) => {
      const { sharedModel } = jupyterapp.shell.currentWidget.content.model;
      sharedModel.insertCell(0, { cell_type: "code", source });
      sharedModel.deleteCellRange(1, sharedModel.cells.length);
    }""",
        source,
    )
    run_cell(tab, 0)


def run_cell(tab, index):
    """Run a cell, and return its output's element."""
    tab.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
    command(tab, "notebook:run-cell")
    return tab.page.locator(".jp-CodeCell").nth(index).locator(".jp-OutputArea")
