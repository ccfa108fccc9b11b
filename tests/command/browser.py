"""Headless Chromium, driven through chromedriver's WebDriver interface."""
import base64
import json
import os
import re
import shutil
import subprocess
import time
import unittest

from harness import request

KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015",
        "End": "\ue010"}
# The browser resolves no name, so it can reach only the test's own server.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1440,1000"]


class Browser:
    def __enter__(self):
        if not shutil.which("chromium") or not shutil.which("chromedriver"):
            raise unittest.SkipTest("chromium and chromedriver are absent")
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        started = (re.search(r"started successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port = int(next(filter(None, started))[1])
        self.prefix = "/session"
        options = {"binary": shutil.which("chromium"), "args": FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)}
        try:
            self.prefix += "/" + self.call("", capabilities={"alwaysMatch": {
                "goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}})["sessionId"]
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        request(self.port, "DELETE", self.prefix)
        self.driver.terminate()
        self.driver.stdout.close()
        self.driver.wait()

    def call(self, path, method="POST", **body):
        reply = request(self.port, method, self.prefix + path, json.dumps(body) if method == "POST" else None)
        assert reply.status == 200, reply.text
        return json.loads(reply.text)["value"]

    def open(self, url):
        self.call("/url", url=url)

    def evaluate(self, expression, *arguments):
        return self.call("/execute/sync", script=f"return {expression}", args=arguments)

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def wait_for(self, selector):
        for _ in range(1200):
            if found := self.texts(selector):
                return found
            time.sleep(0.05)
        raise AssertionError(f"{selector} never appeared")

    def element(self, selector):
        return "/element/" + next(iter(self.call("/element", using="css selector", value=selector).values()))

    def click(self, selector):
        self.call(self.element(selector) + "/click")

    def type(self, selector, *keys):
        self.call(self.element(selector) + "/value", text="".join(KEYS.get(key, key) for key in keys))

    def prefer(self, scheme):
        self.call("/goog/cdp/execute", cmd="Emulation.setEmulatedMedia",
                  params={"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def errors(self):
        return [entry["message"] for entry in self.call("/se/log", type="browser")]

    def screenshot(self):
        return base64.b64decode(self.call("/screenshot", "GET"))
