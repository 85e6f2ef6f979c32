"""The dashboard in headless Chromium, used as an operator would: by what it shows, with the mouse and the keyboard."""

import contextlib
import json
import tempfile

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from support.rest_client import ADMIN
from support.system import until

from scmptcp.onos.command import DASHBOARD_URL

_TIMEOUT_S = 60
_FLAGS = ("--headless=new", "--no-sandbox", "--no-proxy-server", "--disable-gpu", "--disable-dev-shm-usage")
# The map is a canvas. Cytoscape.js leaves its model on the container.
_GRAPH = "document.getElementById('map')._cyreg.cy"


@contextlib.contextmanager
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        for flag in (*_FLAGS, f"--user-data-dir={profile}"):
            options.add_argument(flag)
        with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
            yield driver


class Dashboard:
    def __init__(self, driver, login=ADMIN, url=DASHBOARD_URL, size=(1280, 860)):
        self.driver = driver
        self.resize(*size)
        if login:
            # As after the browser's own prompt, it holds the login from here on.
            driver.get(url.replace("//", "//{}:{}@".format(*login)))
            self.await_text("#liveness", "Live")
        driver.get("about:blank")
        self.complaints(), self.requests()
        driver.get(url)
        self.await_text("#totals dt", "Throughput")
        self.await_text("#liveness", "Live")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def texts(self, selector):
        """Of the elements that are displayed."""
        script = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.driver.execute_script(f"{script}.map((e) => e.innerText ?? e.textContent)", selector)

    def await_text(self, selector, text):
        def seen():
            return any(text in each for each in self.texts(selector))

        with contextlib.suppress(Exception):
            until(text, seen, _TIMEOUT_S)
            return
        assert seen(), f"{selector} shows {self.texts(selector)} and not {text!r}; console: {self.complaints()}"

    def find(self, selector):
        def displayed():
            with contextlib.suppress(StaleElementReferenceException):
                return [each for each in self.driver.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]

        return until(selector, displayed, _TIMEOUT_S)[0]

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, text)

    def press(self, selector):
        self.find(selector).send_keys(Keys.ENTER)

    def select(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def unfold(self, port):
        """Returns the selector of the subflow from that port."""
        subflow = f'.subflow[data-port="{port}"]'
        if not self.find(subflow).get_attribute("open"):
            self.press(f"{subflow} summary")
        return subflow

    def submit(self, **fields):
        """Answers the open dialog. Returns its refusal, or None once it has closed."""
        for name, text in fields.items():
            self.type(f'dialog [name="{name}"]', text)
        self.press("dialog .primary")
        until("an answer", lambda: not self.texts("dialog form[aria-busy]"), _TIMEOUT_S)
        return "".join(self.texts("#refusal")) or None

    def cancel(self):
        self.find("dialog .primary").send_keys(Keys.ESCAPE)

    def graph(self, expression):
        return self.driver.execute_script(f"return {_GRAPH}.{expression}")

    def drawn(self, selector):
        """The data of the map's elements, with the positions of nodes."""
        return self.graph(f"$({json.dumps(selector)}).map((e) => ({{...e.data(), ...(e.isNode() && e.position())}}))")

    def spread(self):
        """How far the map's switches reach from left to right, in pixels."""
        places = self.graph("$('.switch').map((e) => e.renderedPosition('x'))")
        return max(places) - min(places)

    def click_on_map(self, switch_id):
        at, box = self.graph(f"$id({json.dumps(switch_id)}).renderedPosition()"), self.find("#map")
        offset = (at["x"] - box.size["width"] / 2, at["y"] - box.size["height"] / 2)
        webdriver.ActionChains(self.driver).move_to_element_with_offset(box, *offset).click().perform()

    def _on_world(self, lon, lat):
        """From the canvas's centre, in pixels, while the whole Earth is in view."""
        size = self.find("#world").size
        scale = min(size["width"] / 360, size["height"] / 180)
        return round(lon * scale), round(-lat * scale)

    def world_colours(self, lon, lat, reach_px=3):
        """Those that are painted near a place."""
        script = """const [x, y, reach] = arguments, canvas = document.getElementById('world');
            const copy = new OffscreenCanvas(2 * reach + 1, 2 * reach + 1).getContext('2d');
            copy.drawImage(canvas, reach - x - (canvas.width >> 1), reach - y - (canvas.height >> 1));
            return [...copy.getImageData(0, 0, 2 * reach + 1, 2 * reach + 1).data];"""
        values = bytes(self.driver.execute_script(script, *self._on_world(lon, lat), reach_px))
        return {"#" + values[at : at + 3].hex() for at in range(0, len(values), 4)}

    def click_on_world(self, lon, lat):
        move = webdriver.ActionChains(self.driver).move_to_element_with_offset
        move(self.find("#world"), *self._on_world(lon, lat)).click().perform()

    def complaints(self):
        """The console's errors and warnings since the last call."""
        return [each["message"] for each in self.driver.get_log("browser") if each["level"] in ("SEVERE", "WARNING")]

    def requests(self):
        """The addresses that pages have asked for since the last call."""
        events = (json.loads(each["message"])["message"] for each in self.driver.get_log("performance"))
        sent = (each["params"] for each in events if each["method"] == "Network.requestWillBeSent")
        return [each["request"]["url"] for each in sent if each["documentURL"].startswith("http")]
