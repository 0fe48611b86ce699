import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SERVICES = ROOT / "services/dealerd_services"
FOLDERS = (ROOT, ROOT / "libs/dealerd", SERVICES, SERVICES / "table")


def test_every_file_and_folder_that_the_page_names_is_there():
    page = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", page)
    assert len(paths) > 30
    assert [path for path in paths if not any((each / path).exists() for each in FOLDERS)] == []
