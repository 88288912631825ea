"""Driving the app in WebKitGTK, on a display of its own."""

import contextlib
import os
import shutil
import subprocess

from driving import PATIENCE
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


def is_installed():
    return shutil.which("WebKitWebDriver") and shutil.which("Xvfb")


@contextlib.contextmanager
def browser():
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as display:
        try:
            env = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}", "GDK_BACKEND": "x11"}
            service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=env)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.set_window_size(1366, 768)
                yield Tab(driver)
        finally:
            display.terminate()


class Tab:
    """The browser's one tab. In expressions, `store` and `panel` are the explorer's."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        """The driver may return while the last page is still on show."""
        self.read("window.isLeft = true")
        self.driver.get(url)
        return self.until("!window.isLeft")

    def read(self, expression):
        return self.driver.execute_script(
            f"const {{store, panel}} = document.querySelector('.explorer') ?? {{}}; return {expression};"
        )

    def until(self, expression):
        WebDriverWait(self.driver, PATIENCE, 0.1).until(lambda _: self.read(f"Boolean({expression})"), expression)
        return self

    def settle(self, condition="true"):
        """Wait until the explorer is at rest on an exact frame."""
        return self.until(f"store?.frame && store.state?.mode === 'paused' && store.state.isExact && ({condition})")

    def click(self, name):
        buttons = self.driver.find_elements(By.XPATH, f"//button[@aria-label='{name}' or normalize-space()='{name}']")
        next(button for button in buttons if button.is_displayed()).click()
        return self
