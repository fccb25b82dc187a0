"""Small tables of the kinds that are easily misread, each with what its owner meant."""

import json
from pathlib import Path

import numpy as np
import pytest

from kernel_explorer.cli.main import main

HERE = Path(__file__).parent
CASES = {case["file"]: case for case in json.loads((HERE / "cases.json").read_text("utf-8"))}


@pytest.mark.parametrize("name", CASES)
def test_read_as_meant(name, capsys):
    options = [word.format(folder=HERE) for word in CASES[name]["options"].split()]
    command, expected = ["fit", str(HERE / name), "--json", *options], dict(CASES[name]["expected"])
    status = main(command)
    out, notes = capsys.readouterr()
    if status == 2 and CASES[name].get("may_ask"):
        assert f"“{expected['target']}”" in notes and "--target" in notes
        status = main([*command, "--target", expected["target"]])
        out, notes = capsys.readouterr()
    assert status == 0
    found = json.loads(out)
    assert expected.pop("no_column", None) not in [column["name"] for column in found["columns"] or ()]
    if word := expected.pop("says", ""):
        assert f"“{word}”" in found["message"] + notes
    if floor := expected.pop("r_squared_over", 0):
        truth = np.loadtxt(HERE / name, delimiter=",", skiprows=1)[:, -1]
        assert 1 - np.mean((truth - found["decision"]) ** 2) / truth.var() > floor
    found |= {"kernel_is": found["kernel"].partition("(")[0], "class_count": len(found["classes"])}
    assert {key: found[key] for key in expected} == expected
