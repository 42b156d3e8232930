"""The tests can build for other machines after `./configure && make` in the source folder."""
from harness import SOURCE, TESTS, Case
from sources import configure_script, copy_sources


class InSource(Case):
    def test_a_second_build_takes_nothing_from_the_first(self):
        source, build = copy_sources(SOURCE, self.dir / "checkout"), self.dir / "second"
        build.mkdir()
        (source / "config.status").touch()
        (source / "lib/libcore_a-table.o").write_text("for another processor")
        self.assertIn("already configured", self.execute(source / "configure", cwd=build).err)
        self.succeed(configure_script(build, source), "--disable-gmonprof", "CFLAGS=-O0", cwd=build)
        self.succeed("make", "lib/libcore_a-table.o", cwd=build)
        self.assertIn("gmon_table_find", self.succeed("nm", build / "lib/libcore_a-table.o").out)

    def test_no_test_runs_the_checkouts_script_itself(self):
        users = {path.name for path in TESTS.rglob("*.py") if 'SOURCE / "configure"' in path.read_text()}
        self.assertEqual(users, {"test_in_source.py"})
