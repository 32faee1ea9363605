import contextlib
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="The browser tests need Playwright.")
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip(f"The browser tests need one of {', '.join(BROWSERS)} on PATH.")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=30_000)
        with contextlib.closing(driver.chromium.launch(executable_path=program, args=FLAGS)) as launched:
            yield launched


@pytest.fixture
def page(browser):
    """A page that must raise no error, and ask for nothing beyond its own file or server."""
    context = browser.new_context(viewport={"width": 900, "height": 700}, permissions=["clipboard-read"])
    page, errors, requests = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.on("websocket", lambda socket: requests.append(socket.url.replace("ws", "http", 1)))
    yield page
    own = page.url.partition("?")[0].rstrip("/")
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith((own, "data:", "blob:"))] == []


@pytest.fixture
def serve():
    """Start `rigsim view`, and return its address. Ctrl-C must stop it cleanly."""
    started = []

    def serve(*arguments):
        command = [sys.executable, "-m", "rigsim", "view", *arguments, "--port", "0"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return started[-1].stdout.readline().strip()

    def stop():
        started[-1].send_signal(signal.SIGINT)
        started[-1].wait(30)

    serve.stop = stop
    yield serve
    for process in started:
        process.send_signal(signal.SIGINT)
        try:
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
        assert (process.returncode, out, "Traceback" in err) == (0, "", False), err


@pytest.fixture
def arm():
    """Write a rig of one hinge and a scene of it, and return a function that writes the rig again."""

    def write(limit="40deg", joint="elbow", character="robot"):
        Path("arm.yaml").write_text(f"""format: rig/1
bodies:
  post: {{motion: static, position: [0, 0, 1], shapes: [{{type: sphere, radius: 0.05}}]}}
  limb: {{position: [0, 0, 1], mass: 2, shapes: [{{type: capsule, from: [0.1, 0, 0], to: [0.6, 0, 0], radius: 0.05}}]}}
joints:
  "{joint}":
    body_a: limb
    body_b: post
    angular: {{swing: limited_hinge, swing_limit: [-10deg, {limit}], damping: 0.5}}
    drive: {{stiffness: 500, damping: 20}}
""")
        Path("scene.yaml").write_text(
            f'format: scene/1\nframes: 90\ncharacters: {{"{character}": {{rig: arm.yaml}}}}\n'
        )

    write()
    return write
