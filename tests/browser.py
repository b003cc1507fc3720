"""Headless Chromium and Firefox behind one small interface, for the tests of pages.

Chromium is driven by Selenium. Debian has no driver for Firefox, so that is spoken to in its own protocol,
Marionette, whose commands are WebDriver's. Neither browser can reach a network.
"""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split(),
    *"--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1366,860".split(),
    *"--no-proxy-server --disable-smooth-scrolling".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PREFERENCES = {
    "marionette.port": 0,  # any free one, which it then writes into its profile
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "general.smoothScroll": False,
    "dom.w3c_touch_events.enabled": 1,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
}
TIMEOUT_S = 180


def start(profile: Path) -> Any:
    """Selenium's driver of a Chromium that logs its console and its requests; None if it is not installed."""
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*FLAGS, f"--user-data-dir={profile}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root otherwise
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(driver), options=options)


class Chromium:
    needs = "chromium and chromium-driver"

    @staticmethod
    def is_installed() -> bool:
        return bool(shutil.which("chromium") and shutil.which("chromedriver"))

    def __init__(self, profile: Path) -> None:
        self.driver = start(profile)

    def resize(self, width: int, height: int) -> None:
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def open(self, path: Path) -> None:
        self.driver.get(path.as_uri())

    def script(self, code: str, *arguments: Any) -> Any:
        return self.driver.execute_script(code, *arguments)

    def act(self, source: dict[str, Any]) -> None:
        """Performs the WebDriver actions of one input source."""
        self.driver.execute(Command.W3C_ACTIONS, {"actions": [source]})

    def screenshot(self) -> bytes:
        return bytes(self.driver.get_screenshot_as_png())

    def complaints(self) -> list[str]:
        """What pages have logged or fetched since it was last asked, beyond themselves."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        fetched = [
            request["request"]["url"]
            for request in requests
            if request["documentURL"].startswith("file:") and request["type"] != "Document"
        ]
        logged = [entry["message"] for entry in self.driver.get_log("browser")]
        return logged + [url for url in fetched if not url.startswith("data:")]

    def quit(self) -> None:
        self.driver.quit()


class Firefox:
    needs = "firefox-esr"

    @staticmethod
    def is_installed() -> bool:
        return bool(shutil.which("firefox-esr"))

    def __init__(self, profile: Path) -> None:
        lines = [
            f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in PREFERENCES.items()
        ]
        (profile / "user.js").write_text("".join(lines))
        # Its toolbar would keep the window wider than a phone.
        (profile / "chrome").mkdir()
        (profile / "chrome" / "userChrome.css").write_text(
            ":root, body { min-width: 0 !important } #navigator-toolbox { display: none !important }"
        )
        self.process = subprocess.Popen(
            [
                "firefox-esr",
                "--headless",
                "--marionette",
                "--no-remote",
                "--profile",
                str(profile),
                "about:blank",
            ],
            env={**os.environ, "HOME": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            self.connection = socket.create_connection(("127.0.0.1", self.await_port(profile)), TIMEOUT_S)
            self.stream = self.connection.makefile("rb")
            self.receive()  # its greeting
            self.send("WebDriver:NewSession")
        except BaseException:
            self.process.kill()
            raise

    def await_port(self, profile: Path) -> int:
        file, deadline = profile / "MarionetteActivePort", time.monotonic() + TIMEOUT_S
        while not (file.exists() and file.read_text().strip()):
            assert self.process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        return int(file.read_text())

    def receive(self) -> Any:
        """A message is its length, a colon, and JSON."""
        digits = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def send(self, command: str, **parameters: Any) -> Any:
        message = json.dumps([0, 1, command, parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert error is None, f"{command}: {error['message']}"
        return result.get("value") if isinstance(result, dict) else result

    def resize(self, width: int, height: int) -> None:
        more_width, more_height = self.script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("WebDriver:SetWindowRect", width=width + more_width, height=height + more_height)

    def open(self, path: Path) -> None:
        self.send("WebDriver:Navigate", url=path.as_uri())
        self.script(
            "addEventListener('error', ({ message }) => (document.body.dataset.complaint = message));"
        )

    def script(self, code: str, *arguments: Any) -> Any:
        return self.send("WebDriver:ExecuteScript", script=code, args=arguments)

    def act(self, source: dict[str, Any]) -> None:
        self.send("WebDriver:PerformActions", actions=[source])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("WebDriver:TakeScreenshot", full=False))

    def complaints(self) -> list[str]:
        """The last error of the open page since it had loaded."""
        return list(filter(None, [self.script("return document.body.dataset.complaint")]))

    def quit(self) -> None:
        self.connection.close()
        self.process.terminate()
        self.process.wait(TIMEOUT_S)
