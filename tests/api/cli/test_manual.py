import re
from pathlib import Path

import click

from api.cli.main import tempest
from gateway.config.settings import Settings

ROOT = Path(__file__).parents[3]
DOCS = ROOT / "docs"


def section(heading):
    return (DOCS / "reference.md").read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands_of(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if not isinstance(command, click.Group) or command.invoke_without_command:
            options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
            yield name, {flag for option in options for flag in option.opts}
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", flags) for inner, flags in commands_of(command))


def test_the_manual_lists_every_command_with_its_flags():
    rows = re.findall(r"(?m)^\| `([a-z ]+)[^|]*\|([^|]*)\|", section("Commands"))
    listed = {name.strip(): set(re.findall(r"`(-[a-z-]+)", flags)) for name, flags in rows}
    assert listed == dict(commands_of(tempest))


def test_the_manual_lists_every_setting():
    first_cells = re.findall(r"(?m)^\|([^|]*)\|", section("Settings"))
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == set(Settings.model_fields)


def test_the_page_for_players_is_what_the_guide_command_prints(run):
    assert run("guide") == (DOCS / "playing.md").read_text(encoding="utf-8")


def test_every_link_in_the_manual_leads_somewhere():
    links = [
        (page, link)
        for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose_of(page))
    ]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page.name} links to {link}"
        assert not anchor or anchor in anchors_of(target), f"{page.name} links to {link}"


def test_every_page_that_the_source_names_exists():
    folders = ("api", "benchmarks", "deploy", "gateway", "policies", "rules")
    kinds = {".py", ".html", ".txt", ".toml", ".yaml", ".service"}
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.suffix in kinds]
    named = {name for file in files for name in re.findall(rb"docs/([\w-]+\.md)", file.read_bytes())}
    assert named and {name.decode() for name in named} <= {page.name for page in DOCS.iterdir()}
