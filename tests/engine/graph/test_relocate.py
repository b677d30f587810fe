import json

import pytest

import kernelwire as kw
from tests.building import data, node, output

MAIN = "buffer X { float x[]; }; void main() { if (gl_GlobalInvocationID.x == 0u) x[0] *= K; }"


@pytest.mark.parametrize(
    ("include", "folders"),
    [
        ('#include "k.glsl"', []),
        ("# include <lib/k.glsl>", []),
        ('#define NAME "k.glsl"\n#include NAME', []),
        ('#include "only.glsl"', ["lib"]),
    ],
)
def test_a_graph_saved_elsewhere_keeps_its_includes(tmp_path, include, folders):
    for folder in ("a/lib", "b/lib", "c/d"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("k.glsl", "lib/k.glsl", "lib/only.glsl"):
        (tmp_path / "a" / name).write_text("#define K 2.0\n")
    kernel = node("kernel", {"x": [1.0]}, source=f"{include}\n{MAIN}", include_dirs=folders)
    (path := tmp_path / "a/g.json").write_text(json.dumps(data(k=kernel, out=output("k"))))
    for folder in ("b", "c/d", "a"):
        kw.load(path).save(path := tmp_path / folder / "g.json")
        assert kw.load(path).run()["out"].tolist() == [2]
