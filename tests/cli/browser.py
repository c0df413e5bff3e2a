"""Headless Chromium, for the tests of the page."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

QUIET = ["background-networking", "component-update", "gpu", "quic", "sync", "dev-shm-usage"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )

    def close(self):
        self.driver.quit()

    def open(self, path, width=1280, height=900):
        """Files that the page saves go beside it."""
        command = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        command("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(path.parent)})
        self.driver.get("about:blank")
        self.messages()
        self.requests()
        self.driver.get(path.as_uri())

    def messages(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        log = self.driver.get_log("performance")
        events = (json.loads(entry["message"])["message"] for entry in log)
        sent = (each for each in events if each["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def wait(self, condition):
        return WebDriverWait(self.driver, 120, poll_frequency=0.02).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def shown(self, key, selector=""):
        """Waits for elements in a section that is scrolled to."""
        section = f"article:not([hidden]) [data-key={key}]"
        self.driver.execute_script("arguments[0].scrollIntoView()", self.all(section)[0])
        return self.wait(lambda: self.all(f"{section} {selector}"))

    def text(self, key):
        return self.shown(key)[0].text

    @staticmethod
    def choose(select, text):
        Select(select).select_by_visible_text(text)
