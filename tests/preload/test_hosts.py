"""Each program of tests/hosts behaves as it does bare, and its profile is true."""
from hosts import HOSTS, HostCase, for_each


@for_each(HOSTS)
class Hosts(HostCase):
    def check(self, name):
        program = self.build(name)
        self.assert_unharmed(self.preload(program), self.execute(program))
        self.assert_true_to(name)
