import base64
import json
import struct
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import parse_scene, scene_bytes
from tests.wide_data import genes, opened


@pytest.mark.parametrize(("packing", "code"), [("uint8", "B"), ("float32", "f"), ("float64", "d")])
def test_wide_points_are_packed_in_the_smallest_type_that_loses_nothing(packing, code):
    data = genes()
    data = replace(data, items=np.abs(20 * data.items).astype(packing))
    content = scene_bytes(opened(data))
    written = json.loads(content)["data"]
    assert written["packing"] == packing
    assert list(struct.unpack(f"<2308{code}", base64.b64decode(written["points"][5][0]))) == data.items[5].tolist()
    found = parse_scene(content, "wide.kex").data
    assert (found.items == data.items).all()
    assert (found.targets == data.targets).all()


def test_few_values_stay_readable():
    data = genes(10)
    assert json.loads(scene_bytes(opened(data)))["data"]["points"][3] == [*data.items[3].tolist(), 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *(
            (text, "point 2 must be the Base64 of 2,308 numbers")
            for text in ("AAAAAAAAAAA=", "not Base64", "é", 3, None)
        ),
        pytest.param(base64.b64encode(np.full(2_308, np.nan).tobytes()).decode(), "finite number", id="nan"),
    ],
)
def test_a_damaged_point_is_refused(text, words):
    document = json.loads(scene_bytes(opened(genes())))
    document["data"]["points"][2][0] = text
    with pytest.raises(InputError, match=words):
        parse_scene(json.dumps(document).encode(), "wide.kex")
