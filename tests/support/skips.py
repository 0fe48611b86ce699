"""With CI=true a test that skips fails, so that a missing tool cannot go unnoticed."""

import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    must_run = os.environ.get("CI") == "true" and not item.get_closest_marker("outside_data")
    if report.skipped and must_run and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test, and this one did not: {report.longrepr}"
    return report
