"""Rules about the project as a whole."""

import ast
import re
from pathlib import Path

import pytest
import typer.main

from appliance.cli import app
from appliance.config import setting_names

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
# A part may import only the parts of earlier layers. Modules that aren't named are plain data or wiring.
LAYERS = [
    {"config"},
    {"recording", "inference"},
    {"capture"},
    {"speech", "signals"},
    {"analysis"},
    {"store"},
    {"library", "exports"},
    {"training", "web", "integrations"},
    {"service", "cli"},
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way_and_only_training_imports_torch():
    rank = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    wrong = []
    for path in (ROOT / "appliance").rglob("*.py"):
        part = path.relative_to(ROOT / "appliance").parts[0].removesuffix(".py")
        for name in imports(path):
            package, other, *_ = *name.split("."), None
            upward = package == "appliance" and other != part and rank.get(other, -1) >= rank.get(part, 99)
            if (upward and part != "cli") or (package == "torch" and part != "training"):
                wrong.append(f"{path.relative_to(ROOT)} imports {name}")
    assert wrong == []


def test_every_command_and_option_is_in_the_manual():
    commands = typer.main.get_command(app).commands
    assert [name for name in commands if f"roombox {name}" not in MANUAL] == []
    options = {option for command in commands.values() for each in command.params for option in each.opts}
    assert [option for option in options if option.startswith("--") and option not in MANUAL] == []


def test_every_setting_is_in_the_manual():
    assert [name for name in setting_names() if name not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_manual_lead_somewhere(page):
    targets = re.findall(r"]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
