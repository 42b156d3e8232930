"""Each program of tests/hosts behaves as it does bare, and its profile is true."""
import re

from hosts import HOSTS, HostCase, directives, for_each


@for_each(HOSTS)
class Hosts(HostCase):
    def check(self, name):
        program = self.build(name)
        profiled = self.preload(program)
        self.assert_unharmed(profiled, self.run_bare(name))
        for message in re.findall("gmonpreload: .*", profiled.err):
            self.assertRegex(message, "".join(directives(name, "warns")) or "^$")
        self.assert_true_to(name)
