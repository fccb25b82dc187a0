"""The names, gaps and dates of a table's rows."""

import numpy as np
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from tests.files.tables.made_pictures import AGES, HEADER, PASSENGERS, csv, opened, read


@pytest.fixture
def train(tmp_path):
    (path := tmp_path / "train.csv").write_text(csv([*PASSENGERS, [25, "", "B", "Nobody", 3, 4]], HEADER))
    return path


def test_a_name_is_kept_and_its_role_is_told(train, capsys):
    assert opened(train)[0].data.names.tolist() == [f"Lee{i}, Mr. Jo" for i in range(24) if i % 4]
    assert main(["fit", str(train)]) == 0
    assert "Name     “Name”: it names the points" in capsys.readouterr().out


@pytest.mark.parametrize("header", ['"","wt","hp","am"', '"wt","hp","am"'])
def test_the_row_names_of_r(header):
    rows = [[f'"Merc {i} SL coupe"', 2 + i / 7, 90 + i * i, i % 2] for i in range(12)]
    data = read(header + "\n" + csv(rows))
    assert (data.names[3], data.features, data.target) == ("Merc 3 SL coupe", ("wt", "hp"), "am")
    assert read(header + "\n" + csv([[f'"{i + 1}"', *row[1:]] for i, row in enumerate(rows)])).names is None


def test_gaps_are_filled_from_the_training_rows_alone(train, tmp_path):
    assert "--gaps fill would keep 6" in opened(train)[1]
    (test := tmp_path / "test.csv").write_text(csv([[1, 0, "C", "Ann", "", 9000], [2, 1, "D", "Bo", "", ""]], HEADER))
    scene, notes = opened(train, "--gaps", "fill", "--test", test)
    data, age, fare = scene.data, np.median([age for age in AGES if age]), np.median([row[5] for row in PASSENGERS])
    assert (len(data), data.skipped_rows, data.names[-2:].tolist()) == (26, 1, ["Ann", "Bo"])
    assert data.items[[0, 24, 25]].tolist() == [[age, 0], [age, 9000], [age, fare]] and data.gaps.sum() == 9
    assert "in 6 rows" in notes and "Test file: Filled the gaps in 2 rows" in notes
    early = opened(train, "--gaps", "fill", "--split-last", 0.5)[0].data
    assert early.items[0, 0] == np.median([age for age in AGES[:12] if age])


def test_the_latest_rows_are_held_out_though_the_date_is_no_feature(tmp_path):
    days = np.random.default_rng(0).permutation(20) + 1
    rows = [[f"2024-03-{day:02}", 0.5 * day, 100.5 + i] for i, day in enumerate(days)]
    (path := tmp_path / "sales.csv").write_text(csv(rows, ["date", "temperature", "sales"]))
    scene, notes = opened(path, "--split-last", 0.2)
    assert scene.data.features == ("temperature",) and np.array_equal(scene.data.test, days > 16) and "“date”" in notes
    for other in (("--split", 0.2), ("--test", path)):
        with pytest.raises(InputError, match="not both"):
            opened(path, "--split-last", 0.2, *other)


def test_a_column_of_years_orders_the_rows(tmp_path):
    (path := tmp_path / "years.csv").write_text(
        csv([[2020 - i, i % 7, i * i / 8] for i in range(20)], ["Year", "x", "y"])
    )
    data = opened(path, "--split-last", 0.2, "--features", "x")[0].data
    assert np.flatnonzero(data.test).tolist() == [0, 1, 2, 3]
