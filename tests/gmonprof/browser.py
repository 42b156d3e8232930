"""Drives Chromium through chromedriver, and Firefox through its own Marionette, on the loopback address."""
import base64
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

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
        self.visit(path.as_uri())

    def visit(self, url):
        """Afresh, even if only the part after # differs."""
        for each in "about:blank", url:
            self.call("/url", url=each)

    def resize(self, width, height):
        self.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride",
                  params=dict(width=width, height=height, deviceScaleFactor=1, mobile=False))

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("/screenshot", "GET")))

    def evaluate(self, expression):
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def click(self, selector):
        element, = self.call("/element", using="css selector", value=selector).values()
        self.call(f"/element/{element}/click")

    def mouse(self, *steps):
        """Each step is a point to go to, or "Down" or "Up"."""
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": [
            {"type": f"pointer{step}", "button": 0} if isinstance(step, str) else
            {"type": "pointerMove", "x": int(step[0]), "y": int(step[1]), "duration": 0} for step in steps]}])

    def click_at(self, x, y):
        self.mouse((x, y), "Down", "Up")

    def press(self, *keys):
        self.call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": [
            {"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]}])

    def errors(self):
        return [entry["message"] for entry in self.call("/se/log", type="browser")
                if entry["level"] == "SEVERE"]


class Firefox(Browser):
    COMMANDS = {"/url": "Navigate", "/element": "FindElement", "/actions": "PerformActions",
                "/back": "Back", "/refresh": "Refresh", "/screenshot": "TakeScreenshot", "/click": "ElementClick"}

    def __init__(self, add_cleanup):
        if not shutil.which("firefox-esr"):
            raise unittest.SkipTest("firefox-esr is not installed")
        profile = tempfile.TemporaryDirectory(prefix="gmon-test-", ignore_cleanup_errors=True)
        add_cleanup(profile.cleanup)
        self.port = free_port()
        preferences = {"marionette.port": self.port, "network.dns.disabled": True, "network.proxy.type": 0,
                       "network.connectivity-service.enabled": False, "network.captive-portal-service.enabled": False}
        Path(profile.name, "user.js").write_text(
            "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()))
        firefox = subprocess.Popen(["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile.name],
                                   env={"PATH": os.environ["PATH"], "HOME": profile.name}, start_new_session=True,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        add_cleanup(firefox.wait)
        add_cleanup(os.killpg, firefox.pid, signal.SIGKILL)
        self.link = wait_until(self.connect, "Firefox")
        add_cleanup(self.link.close)
        self.receive()
        self.command("NewSession")
        self.command("SetWindowRect", width=1200, height=880)

    def connect(self):
        try:
            with socket.create_connection(("127.0.0.1", self.port), TIME_LIMIT_S) as connection:
                return connection.makefile("rwb")
        except OSError:
            return None

    def receive(self):
        """A message is its length, a colon, and JSON."""
        return json.loads(self.link.read(int(b"".join(iter(lambda: self.link.read(1) or b":", b":")))))

    def command(self, name, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self.link.write(b"%d:%s" % (len(message), message))
        self.link.flush()
        _, _, error, result = self.receive()
        assert not error, f"{name}: {error}"
        return result.get("value")

    def call(self, path, method="POST", **body):
        if path.endswith("/click"):
            path, body = "/click", {"id": path.split("/")[2]}
        return self.command(self.COMMANDS[path], **body)

    def evaluate(self, expression):
        """As a script of the page, whose constants are otherwise out of reach."""
        script = f"document.body.dataset.result = JSON.stringify([({expression})])"
        return json.loads(self.command("ExecuteScript", args=[script], script="""
            delete document.body.dataset.result;
            document.head.appendChild(Object.assign(document.createElement("script"), {text: arguments[0]})).remove();
            return document.body.dataset.result"""))[0]

    def open(self, path, scheme="light"):
        self.visit(path.as_uri())
        self.evaluate("window.faults = [], addEventListener('error', event => faults.push(event.message))")

    def errors(self):
        return self.evaluate("window.faults ?? []")
