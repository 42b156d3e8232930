"""Runs the commands that the manual shows."""
import re
import shlex

from harness import BUILD, GMONPROF, SOURCE

PAGES = {path.name: path for path in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]}


def read_commands(page):
    """The commands under each heading that has some."""
    sections = re.findall(r"(?ms)^#+ (.*?)\n(.*?)(?=^#+ |\Z)", PAGES[page].read_text())
    commands = {heading: re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", text) for heading, text in sections}
    return {heading: lines for heading, lines in commands.items() if lines}


def script(page, *headings):
    """Those under some headings, or else all. test_manual.py looks for calls of this, with the names spelt out."""
    commands = read_commands(page)
    return "\n".join(line for heading in headings or commands for line in commands[heading])


def follow(case, text, env=None, **options):
    """Runs a script as if the build were installed. `view` gets a terminal, and the key that ends it."""
    folder = case.dir / "installed"
    if not folder.exists():
        folder.mkdir()
        (folder / "gmonprof").symlink_to(GMONPROF)
    text = re.sub(r"(?m)^gmonprof view.*", lambda line: f"echo q | script -qec {shlex.quote(line[0])} /dev/null", text)
    places = {"CPATH": SOURCE / "include", "LIBRARY_PATH": BUILD, "LD_LIBRARY_PATH": BUILD, "PKG_CONFIG_PATH": BUILD}
    return case.execute("bash", "-ec", 'PATH=$0:$PATH\n' + text, folder, env=places | {"TERM": "xterm"} | (env or {}), **options)
