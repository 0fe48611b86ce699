import pytest

TESTS = """
import pytest
from tests.support.tools import need

def test_tool():
    need("no-such-program")

@pytest.mark.skipif(True, reason="no tool")
def test_marked():
    pass

@pytest.mark.xfail
def test_that_ran():
    assert False

@pytest.mark.outside_data
@pytest.mark.skipif(True, reason="no data")
def test_data():
    pass
"""


@pytest.mark.parametrize(
    ("ci", "outcomes"), [("", {"skipped": 3}), ("true", {"skipped": 1, "failed": 1, "errors": 1})]
)
def test_in_ci_only_a_test_of_outside_data_may_skip(pytester, monkeypatch, ci, outcomes):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeini("[pytest]\nmarkers = outside_data")
    pytester.makepyfile(TESTS)
    pytester.runpytest("-p", "tests.support.skips").assert_outcomes(xfailed=1, **outcomes)
