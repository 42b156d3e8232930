"""A build may add to what a release offered, and never take from it. Each port's own tests check its part."""
from harness import Case
from offers import assert_still_offered
from probes import TOPICS


class Offers(Case):
    def check(self, topic):
        offered = set(TOPICS[topic](self))
        assert_still_offered(self, topic, offered)
        return offered

    def test_installed_paths(self):
        self.check("path")

    def test_header(self):
        self.check("header")

    def test_settings(self):
        self.check("setting")

    def test_plugin_arguments(self):
        self.check("plugin")

    def test_commands_flags_and_formats(self):
        self.check("command")

    def test_json_keys(self):
        self.check("json")

    def test_symbols_and_that_a_lost_one_is_noticed(self):
        offered = self.check("symbol")
        with self.assertRaisesRegex(AssertionError, "gmon_library"):
            assert_still_offered(self, "symbol", offered - {"libgmonpreload.so gmon_library"})
