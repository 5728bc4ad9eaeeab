"""These raise the audit events alone, so no socket is opened even if the guard is broken."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.guard.network_guard import REPORT_VARIABLE


@pytest.fixture
def report(tmp_path, monkeypatch):
    """In place of the one that would fail the test."""
    monkeypatch.setenv(REPORT_VARIABLE, str(tmp_path / "report"))
    return Path(os.environ[REPORT_VARIABLE])


def events_for(host):
    yield "socket.connect", None, (host, 443)
    yield "socket.sendto", None, (host, 53)
    yield "socket.getaddrinfo", host, 443, 0, 0, 0
    yield "socket.gethostbyname", host


@pytest.mark.parametrize("host", ["192.0.2.1", "2001:db8::1", "outside.invalid", "localhost.invalid"])
def test_it_refuses_and_reports_what_would_leave(report, host):
    for event in events_for(host):
        with pytest.raises(PermissionError):
            sys.audit(*event)
    assert report.read_text().split() == [host] * 4


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost", b"localhost"])
def test_it_allows_loopback(report, host):
    for event in events_for(host):
        sys.audit(*event)
    assert not report.exists()


def test_it_guards_child_processes(report):
    code = "import sys; sys.audit('socket.gethostbyname', 'outside.invalid')"
    child = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "PermissionError" in child.stderr and report.read_text() == "outside.invalid\n"
