"""Each program of tests/hosts behaves as it does bare, and its profile is true."""
from hosts import HOSTS, HostCase, for_each


@for_each(HOSTS)
class Hosts(HostCase):
    check = HostCase.check_host
