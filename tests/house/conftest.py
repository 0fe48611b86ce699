import pytest

from tests.house.python_client import judge_in_python


@pytest.fixture(params=["python"])
def judge(request):
    """Gives a verifier's verdicts on a script."""
    return judge_in_python
