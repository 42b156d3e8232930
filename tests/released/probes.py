"""Ways to ask the build what it offers. Each takes a test case, and gives the lines of one topic."""
import json
import re

import kept
from harness import BUILD, GMONPROF, LIBRARY
from offers import RELEASES, installed_paths, interface

PLUGIN = BUILD / "libgmonqemu.so"
# The library does not list these when it refuses another.
SETTING_WORDS = {"GMON_START": "running paused", "GMON_VERBOSE": "0 1 no yes false true off on", "GMON_HZ": "1 10000",
                 "GMON_DEPTH": "1 65536", "GMON_MEMORY": "1 4095"}


def install(case):
    folders = "prefix=/usr", "bindir=/usr/bin", "libdir=/usr/lib", "includedir=/usr/include", "datarootdir=/usr/share"
    case.succeed("make", "-C", BUILD, "install", f"DESTDIR={case.dir}", *folders)
    return case.dir / "usr"


def paths(case):
    return installed_paths(install(case))


def header(case):
    return interface(case, [install(case) / "include/gmonprof.h"])


def symbols(case):
    return {f"{library.name} {name}" for library in (LIBRARY, PLUGIN)
            for name in case.succeed("nm", "-Dj", "--defined-only", library).out.split()
            if name not in ("_edata", "_end", "__bss_start")}  # which some linkers add


def choices(case, command, option):
    listed = re.search("one of (.*); not", case.execute(GMONPROF, command, option, "?", "true").err)
    return listed[1].split(", ") if listed else []


def settings(case):
    """The library names a setting that it reads and cannot use."""
    def is_refused(name, value):
        return f"gmonpreload: {name}" in case.profile("true", env={name: value}).err

    words = {name: text.split() for name, text in SETTING_WORDS.items()} | {"GMON_CLOCK": choices(case, "record", "--clock")}
    for name in set(re.findall(r"GMON_[A-Z_]+", case.succeed("strings", "-d", LIBRARY).out)):
        if is_refused(name, "?" * 5000):
            yield name
            yield from (f"{name}={word}" for word in words.get(name, []) if not is_refused(name, word))


def plugin(case):
    def complaint(argument):
        return case.execute("timeout", 60, "qemu-x86_64", "-plugin", f"{PLUGIN},{argument}", "/bin/true").err

    case.need_plugins()
    return {name for name in re.findall(r"(\w+)=[A-Z]+", complaint("unknown=1")) if f"'{name}=" not in complaint(f"{name}=100")}


def commands(case):
    listing = re.search(r"(?s)Commands:\n(.*?)\n\n", case.gmonprof("--help").out)[1]
    yield from (word for word in ("--help", "-h", "help", "--version") if case.execute(GMONPROF, word).status == 0)
    for command in (line.split()[0] for line in listing.splitlines()):
        yield command
        for short, option, value in re.findall(r"(?m)^  (?:(-.), )?(--[a-z-]+)(=?)", case.gmonprof(command, "--help").out):
            yield from (f"{command} {flag}{' VALUE' * bool(value)}" for flag in (short, option) if flag)
            if option in ("--by", "--sort", "--format", "--clock"):
                yield from (f"{command} {option} {choice}" for choice in choices(case, command, option))


def key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(item, f"{path}.{key}")


def json_keys(case, releases=RELEASES):
    def keys_of(commands):
        return {f"{command.split()[0]} {path}" for command in commands
                for path in key_paths(json.loads(kept.run(case, f"{command} --json")))}

    # The kept recordings have no lines of source, and no rank.
    case.gmonprof("record", "-o", "fresh", "--", case.compile("spine/recordings/sample.c", "-O1", "-pg"), env={"PMI_RANK": 1})
    keys = keys_of(["annotate step fresh", "callers work fresh", *(f"report --by {view} fresh" for view in kept.VIEWS)])
    for release in releases:
        kept.unpack(release, case.dir)
        keys |= keys_of(command for kind in kept.KINDS for command in kept.commands(kind))
    return keys


TOPICS = {"path": paths, "header": header, "symbol": symbols, "setting": settings, "plugin": plugin, "command": commands,
          "json": json_keys}
