"""Asks a build what it offers, a line for each thing, and holds it to what each release offered."""
import re

from harness import TESTS

RELEASES = sorted(path.parent for path in TESTS.glob("released/*/offers.txt"))


def assert_still_offered(case, topic, offered):
    released = {line.removeprefix(f"{topic}: ") for release in RELEASES
                for line in (release / "offers.txt").read_text().splitlines() if line.startswith(f"{topic}: ")}
    case.assertTrue(released, f"no release lists {topic}")
    case.assertEqual(sorted(released - set(offered)), [], f"{topic}: these were released, and are gone")


def installed_paths(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}


def members(debug_info):
    """Each member of our structures, at its offset."""
    structure = None
    for depth, tag, attributes in re.findall(r"(?m)^ <(\d)><\w+>: .*\(DW_TAG_(\w+)\)\n((?:    .*\n)*)", debug_info):
        name = re.search(r"DW_AT_name.*: (\w+)\n", attributes)
        if depth == "1":
            structure = name[1] if name and tag == "structure_type" and name[1].startswith("gmon_") else None
        elif structure and tag == "member":
            offset = re.search(r"DW_AT_data_member_location: (\d+)", attributes)[1]
            yield f"struct {structure} has {name[1]} at {offset}"


def interface(case, headers, tools=""):
    """The functions, macros and structures that a compiler finds in installed headers."""
    compiler = f"{tools}gcc", "-ffreestanding", "-xc", "/dev/null", *(f"-include{header}" for header in headers)
    case.succeed(*compiler, "-c", "-g", "-fno-eliminate-unused-debug-types", "-aux-info", "declared", "-o", "headers.o")
    declared = re.findall(r"(?m)^/\* (.*):\d+:\w+ \*/ (?:extern|static) (.*?);(?: /\* \((.*?)\))?",
                          (case.dir / "declared").read_text())
    # A definition names its parameters, and the names are free to change.
    functions = {re.sub(r" ?\b\w+(?=, |\)$)", "", text) if parameters else text
                 for file, text, parameters in declared if file in map(str, headers)}
    macros = re.findall(r"(?m)^#define (GMON_\w*[A-Z])\((.*?)\)", case.succeed(*compiler, "-E", "-dM").out)
    return ({text for text in functions if "_ (" not in text}
            | {f"{name} takes {len(parameters.split(','))}" for name, parameters in macros}
            | set(members(case.succeed("readelf", "--debug-dump=info", "headers.o").out)))


def port_offers(case):
    """For a PortCase. Of the library's symbols, those that a header, a compiler or an SDK names."""
    headers = sorted(case.prefix.glob("include/*.h"))
    named = set(re.findall(r"\w+", "".join(header.read_text() for header in headers)))
    # By readelf, which also reads the SPU's one object.
    symbols = case.succeed("readelf", "-sW", case.prefix / "lib/libgmonport.a").out
    defined = re.findall(r"(?m) (?:GLOBAL|WEAK) +\w+ +\d+ (\w+)$", symbols)
    return (interface(case, headers, f"{case.host}-")
            | {f"defines {name}" for name in defined if name in named or not name.startswith("gmon_")}
            | {f"installs {path}" for path in installed_paths(case.prefix) if re.match(r"include/|lib/[^/]*$|.*Mybuild", path)})
