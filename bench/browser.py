"""Headless Chromium, for testing and timing the report's page."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

QUIET = ["background-networking", "component-update", "gpu", "quic", "sync", "dev-shm-usage"]


class Browser:
    def __init__(self) -> None:
        # Selenium is annotated only in part.
        library: Any = webdriver
        options = library.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = Service(shutil.which("chromedriver") or "chromedriver")
        self.driver = library.Chrome(service=service, options=options)

    def close(self) -> None:
        self.driver.quit()

    def open(self, path: Path, width: int = 1280, height: int = 900) -> None:
        """Files that the page saves go beside it."""
        command = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        command("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(path.parent)})
        self.driver.get("about:blank")
        self.messages()
        self.requests()
        self.driver.get(path.as_uri())

    def messages(self) -> list[str]:
        """On the console, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """The addresses asked for since the last call."""
        log = self.driver.get_log("performance")
        events = (json.loads(entry["message"])["message"] for entry in log)
        sent = (each for each in events if each["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def wait(self, condition: Callable[[], Any]) -> Any:
        return WebDriverWait(self.driver, 120, poll_frequency=0.02).until(lambda _: condition())

    def all(self, selector: str) -> Any:
        return self.driver.find_elements("css selector", selector)

    def shown(self, key: str, selector: str = "") -> Any:
        """Scrolls to a section, and waits for elements in it."""
        section = f"article:not([hidden]) [data-key={key}]"
        self.driver.execute_script("arguments[0].scrollIntoView()", self.all(section)[0])
        return self.wait(lambda: self.all(f"{section} {selector}"))
