"""Drives Chromium through chromedriver, on the loopback address."""
import http.client
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest

from case import free_port
from harness import TIME_LIMIT_S, wait_until

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1200,800"]
ENTER, ESCAPE, UP, RIGHT, DOWN, TAB = "\ue007", "\ue00c", "\ue013", "\ue014", "\ue015", "\ue004"


class Browser:
    def __init__(self, add_cleanup):
        if not shutil.which("chromedriver"):
            raise unittest.SkipTest("chromedriver is not installed")
        profile = tempfile.TemporaryDirectory(prefix="gmon-test-", ignore_cleanup_errors=True)
        add_cleanup(profile.cleanup)
        self.port, self.session = free_port(), ""
        driver = subprocess.Popen(["chromedriver", f"--port={self.port}"], start_new_session=True,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        add_cleanup(driver.wait)
        add_cleanup(os.killpg, driver.pid, signal.SIGKILL)
        wait_until(self.is_up, "chromedriver")
        flags = [*FLAGS, f"--user-data-dir={profile.name}", *["--no-sandbox"] * (os.geteuid() == 0)]
        wanted = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        created = self.call("/session", capabilities={"alwaysMatch": wanted})
        self.session = "/session/" + created["sessionId"]
        add_cleanup(self.call, "", "DELETE")

    def is_up(self):
        try:
            return self.call("/status", "GET")["ready"]
        except OSError:
            return False

    def call(self, path, method="POST", **body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIME_LIMIT_S)
        connection.request(method, self.session + path,
                           json.dumps(body) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, f"{path}: {value}"
        return value

    def open(self, path, scheme="light"):
        self.call("/goog/cdp/execute", cmd="Emulation.setEmulatedMedia",
                  params={"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.call("/url", url=path.as_uri())

    def evaluate(self, expression):
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def click(self, selector):
        element, = self.call("/element", using="css selector", value=selector).values()
        self.call(f"/element/{element}/click")

    def click_at(self, x, y):
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": [
            {"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0},
            {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]}])

    def press(self, *keys):
        self.call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": [
            {"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]}])

    def errors(self):
        return [entry["message"] for entry in self.call("/se/log", type="browser")
                if entry["level"] == "SEVERE"]
