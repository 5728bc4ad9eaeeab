"""Refuses every connection and name look-up that would leave this machine, and remembers the attempt."""

import ipaddress
import os
import sys
from pathlib import Path

# Child processes report through this file, so a refusal that the product swallows still fails the test.
REPORT_VARIABLE = "MOOTHALL_TEST_GUARD_REPORT"


def is_local(host):
    if isinstance(host, bytes):
        host = host.decode()
    if host in (None, "", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def audit(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
        host = address[0] if isinstance(address, tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if is_local(host):
        return
    if report := os.environ.get(REPORT_VARIABLE):
        with Path(report).open("a") as file:
            file.write(f"{host}\n")
    raise PermissionError(f"Tests may only reach loopback, not {host}")


def install():
    sys.addaudithook(audit)
