import html
import json
import os
import re
import shutil
import subprocess

import pytest

PROGRAM = """import keras
from keras import layers

inputs = keras.Input((64, 64, 3), name="photo")
x = layers.Conv2D(64, 3, padding="same", activation="relu", name="wide")(inputs)
x = layers.Concatenate(name="skip")([layers.MaxPooling2D(64)(inputs), layers.MaxPooling2D(64)(x)])
x = layers.Flatten(name='"><img src=x onerror=alert(1)>é')(x)
spare = layers.Dense(300, name="spare")(x)
model = keras.Model(inputs, layers.Dense(1, activation="softmax", name="head")(x))
"""

# The page forbids scripts, so this one looks at it from outside, in a frame.
INSPECTOR = """<iframe width="1200" height="900" srcdoc="{page}" onload="
const page = this.contentDocument;
const boxes = [...page.querySelectorAll('.node')].map(node => {{
  const rect = node.querySelector('rect'), style = getComputedStyle(rect);
  return {{...rect.getBoundingClientRect().toJSON(), hint: node.textContent,
    dashed: style.strokeDasharray != 'none', stroke: style.stroke}};
}});
document.body.textContent = JSON.stringify({{
  boxes, text: page.body.innerText, images: page.images.length,
  loaded: this.contentWindow.performance.getEntriesByType('resource').length,
  overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
}})"></iframe>"""


@pytest.fixture
def page(project):
    result = project.write({"net.py": PROGRAM}).run("summary", "net.py", "--format", "html")
    assert result.code == 0, result.err
    return result.out


def seen_in_chromium(page, folder):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    inspector = folder / "inspector.html"
    inspector.write_text(INSPECTOR.format(page=html.escape(page)))
    command = [
        *(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(f"--user-data-dir={folder / 'profile'}", "--dump-dom", inspector.as_uri()),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # it refuses to start as root otherwise
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))


def test_a_browser_draws_the_graph(page, tmp_path):
    seen = seen_in_chromium(page, tmp_path)
    boxes = {box["hint"].partition(":")[0]: box for box in seen["boxes"]}
    assert len(boxes) == 8
    assert max(boxes.values(), key=lambda box: box["height"]) is boxes["wide"]
    assert boxes["photo"]["bottom"] < boxes["wide"]["top"] < boxes["head"]["top"]
    assert len({(box["left"], box["top"]) for box in boxes.values()}) == 8
    assert [name for name, box in boxes.items() if box["dashed"]] == ["spare"]
    marked = {name for name, box in boxes.items() if box["stroke"] != boxes["wide"]["stroke"]}
    assert marked == {"spare", "head"}
    assert "KL101" in boxes["head"]["hint"]
    assert '"><img src=x onerror=alert(1)>é' in seen["text"]
    assert (seen["images"], seen["loaded"], seen["overflow"]) == (0, 0, False)


def test_the_page_is_ascii_and_refers_to_nothing(page):
    assert page.isascii()
    assert not re.search(r"<script|<link|<img|href=|url\(|@import|https?:", page)
