"""Settings, hand histories and proofs are all read by one rule: UTF-8, or as their mark says."""

import pytest

from dealerd.fairness import BadProof
from dealerd.formats.phh import read_sections
from dealerd.formats.proofs import proof_from_json
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.config_files.reader import read_toml

TEXT = 'name = "Zoë 🂡"\n'
LATIN_1 = 'name = "Zoë"\n'.encode("latin-1")


def read_settings(folder, data):
    (folder / "settings.toml").write_bytes(data)
    return read_toml(folder / "settings.toml")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_every_reader_takes_the_same_encodings(tmp_path, mark, encoding):
    data = (mark + TEXT).encode(encoding)
    assert read_settings(tmp_path, data) == {"name": "Zoë 🂡"}
    assert [section.fields() for section in read_sections(data)] == [{"name": "Zoë 🂡"}]
    with pytest.raises(BadProof, match="reads only version 1"):
        proof_from_json((mark + '{"format": "dealerd-proof", "version": 0}').encode(encoding))


@pytest.mark.parametrize("data", [LATIN_1, TEXT.encode("utf-16")[:-1]])
def test_bad_bytes_are_refused_in_settings_and_proofs(tmp_path, data):
    with pytest.raises(InvalidArgument, match="save it as UTF-8"):
        read_settings(tmp_path, data)
    with pytest.raises(BadProof, match="not JSON in UTF-8"):
        proof_from_json(data)


def test_bad_bytes_in_a_name_do_not_spoil_a_hand_history():
    assert [section.fields() for section in read_sections(LATIN_1)] == [{"name": "Zo\ufffd"}]


@pytest.mark.parametrize(("text", "hinted"), [("buy_in = 1,000", True), ("game = holdem", False)])
def test_only_an_amount_with_commas_gets_the_hint_about_commas(tmp_path, text, hinted):
    with pytest.raises(InvalidArgument, match="this is not TOML") as refused:
        read_settings(tmp_path, text.encode())
    assert ("commas" in str(refused.value)) is hinted
