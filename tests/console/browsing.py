"""Start the system's Chromium, and move about the console in it."""

import shutil
from dataclasses import dataclass
from typing import Any

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
ON_BOTH_DATABASES = pytest.mark.parametrize("site", ["sqlite", "postgres"], indirect=True)

# Gives the milliseconds from setting the address until all that the view loads has been drawn.
VISIT = """async (address) => {
    const frame = () => new Promise(requestAnimationFrame);
    const started = performance.now();
    history.pushState(null, "", `#${address}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
    do await frame(); while (document.querySelector("[aria-busy=true]"));
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - started;
}"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").wait_for()


@dataclass
class Console:
    """A signed-in page, and the brain that it shows."""

    page: Any
    brain: Any
    errors: list[str]
    """What the browser logged. A test that expects an error takes it out."""

    @property
    def main(self):
        return self.page.get_by_role("main")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def notice(self):
        return self.page.get_by_role("status")

    def choose(self, holder, project=None):
        self.page.get_by_title("Choose whose memory to show").click()
        self.field("User or shared space").select_option(label=holder)
        if project:
            self.field("Project").select_option(label=project)
        self.button("Show").click()
        self.dialog.wait_for(state="detached")

    def upload(self, **files):
        given = [
            {"name": f"{name}.txt", "mimeType": "text/plain", "buffer": text.encode()}
            for name, text in files.items()
        ]
        self.main.get_by_label("Choose a file").set_input_files(given)

    def expect_refusals(self):
        self.errors[:] = [each for each in self.errors if "Failed to load resource" not in each]

    def visit(self, address):
        self.page.evaluate(VISIT, address)

    def settle(self):
        busy = self.page.locator("[aria-busy=true], [aria-disabled=true]")
        busy.first.wait_for(state="detached")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def card(self, title):
        heading = self.page.get_by_role("heading", name=title)
        return self.page.locator("section.card").filter(has=heading)

    def row(self, text):
        return self.main.get_by_role("listitem").filter(has_text=text)
