"""The man pages, the reference and the completion keep in step with the program."""
import re

from case import Case
from harness import GMONPROF, LIBRARY, SOURCE

OPTION = r"--[a-z][a-z-]+"


def read_manual(name):
    return (SOURCE / "docs/man" / name).read_text().replace("\\-", "-")


class Manual(Case):
    def commands(self):
        listing = re.search(r"(?s)Commands:\n(.*?)\n\n", self.gmonprof("--help").out)[1]
        return [line.split()[0] for line in listing.splitlines()]

    def options(self, command):
        text = self.gmonprof(command, "--help").out
        self.assertRegex(text, f"(?s)Examples:.*gmonprof {command}")
        return set(re.findall(f"(?m)^  (?:-., )?({OPTION})", text))

    def complete(self, *words):
        script = ('. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_gmonprof "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return set(self.succeed("bash", "-c", script, "bash",
                                SOURCE / "contrib/completion/gmonprof.bash", GMONPROF,
                                *words).out.split())

    def test_man_page_has_each_command_with_its_options(self):
        page = read_manual("gmonprof.1")
        sections = dict(re.findall(r"(?ms)^\.SS (\w+)(.*?)(?=^\.S[SH])", page))
        shared = re.search(r"(?s)\.SH FILTERS(.*?)\.SH", page)[1]
        self.assertEqual(list(sections), self.commands())
        for command, text in sections.items():
            text += shared * (command not in ("record", "pause", "resume"))
            self.assertEqual({"--help", *re.findall(OPTION, text)}, self.options(command), command)
            self.assertIn(f"`{command}", (SOURCE / "docs/commands.md").read_text())

    def test_help_groups_the_options(self):
        for command in self.commands():
            groups = re.findall(r"(?m)^[A-Z].*:\n((?:  -.*\n)+)", self.gmonprof(command, "--help").out)
            sizes = [group.count("\n") for group in groups]
            self.assertEqual(sum(sizes), len(self.options(command)), command)
            self.assertLessEqual(max(sizes), 8, command)

    def test_man_page_has_each_setting(self):
        settings = set(re.findall(r"(?m)^GMON_(?!RUN)\w+$", self.succeed("strings", "-d", LIBRARY).out))
        self.assertIn("GMON_HZ", settings)
        self.assertEqual(set(re.findall(r"\.TP\n\.B (GMON_\w+)", read_manual("libgmonpreload.7"))), settings)

    def test_man_pages_render(self):
        self.need("groff")
        for name in ("gmonprof.1", "libgmonpreload.7"):
            result = self.succeed("groff", "-man", "-ww", "-Tutf8", SOURCE / "docs/man" / name)
            self.assertEqual(result.err, "")

    def test_completion(self):
        self.assertEqual(self.complete(""), {*self.commands(), "--help", "--version"})
        for command in self.commands():
            self.assertEqual(self.complete(command, "--"), self.options(command))
        self.assertEqual(self.complete("report", "--by", "=", "t"), {"thread", "time", "timing", "top-down"})
        for command, option in [("report", "--by"), ("report", "--sort"), ("export", "--format"),
                                ("record", "--clock"), ("report", "--state"), ("diff", "--format")]:
            refusal = self.execute(GMONPROF, command, option, "?", "true").err
            choices = re.search("one of (.*); not", refusal)[1].split(", ")
            self.assertEqual(self.complete(command, option, ""), set(choices))
            for choice in choices:
                self.assertIn(choice, read_manual("gmonprof.1"))
