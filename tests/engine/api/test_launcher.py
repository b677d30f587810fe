import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelwire as kw
from kernelwire import Launcher

SAXPY = """#version 430
readonly buffer X { float x[]; };
readonly buffer Bias { float bias[]; };
writeonly buffer Y { float y[]; };
layout(std140) uniform Settings { float a; vec3 unused; mat3 m; uint8_t shift; };
shared float cells[gl_WorkGroupSize.x];

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= y.length()) return;
    y[i] = a * x[i] + float(shift);
#if HAS_bias
    y[i] += bias[i];
#endif
}"""
X = np.arange(100, dtype=np.float32)


def test_the_table_of_arguments():
    table = Launcher(source=SAXPY).arguments
    assert [(one.name, one.kind, one.type, one.offset, one.size) for one in table] == [
        ("x", "storage", "float[]", None, None),
        ("bias", "storage", "float[]", None, None),
        ("y", "storage", "float[]", None, None),
        ("a", "uniform", "float", 0, 4),
        ("unused", "uniform", "vec3", 16, 12),
        ("m", "uniform", "mat3", 32, 44),
        ("shift", "uniform", "uint8_t", 80, 4),
    ]


def test_it_says_why_it_is_not_valid():
    launcher = Launcher(SAXPY).set("x", X)
    assert not launcher.is_valid
    assert "'bias' needs" in launcher.problem
    assert launcher.set(bias=None).is_valid
    assert "threads a group" in launcher.set_shape(1, [64, 64]).problem
    assert "lost" in Launcher(SAXPY.replace("a * x", "lost * x")).set(x=X, bias=X).problem
    for argument, value, message in [
        ("shift", 256, "0 to 255"),
        ("shfit", 1, "Did you mean 'shift'"),
        (7, 1, "no argument 7"),
    ]:
        with pytest.raises(kw.KernelwireError, match=message):
            launcher[argument] = value


def test_shapes_are_set_or_covered():
    launcher = Launcher(SAXPY).set(x=X, bias=X)
    assert (launcher.local, launcher.global_size) == ((256, 1, 1), (256, 1, 1))
    launcher.cover(100, local=16)
    assert (launcher.groups, launcher.global_size) == ((7, 1, 1), (112, 1, 1))
    assert launcher.shared_bytes == 64
    event = launcher.set_shape(2, 8).launch(a=1)
    assert_array_equal(event["y"], np.where(X < 16, 2 * X, 0))
    assert any("fewer" in text for text in event.warnings)


def test_launches_follow_one_another_and_can_be_polled_and_timed():
    launcher = Launcher(SAXPY)
    first = launcher.launch(X, None, 100, 2.0, shift=1)
    second = launcher.launch(first["y"])
    third = launcher.launch(second["y"], bias=X)
    assert third.wait().done
    assert first.done
    assert 0 < second.gpu_ms < 60_000
    assert_array_equal(first["y"], 2 * X + 1)
    assert_array_equal(third["y"], 9 * X + 7)
    with pytest.raises(kw.KernelwireError, match="out of range"):
        launcher.launch(bias=X[:5], check=True)


def test_the_work_size_comes_from_an_image_or_gives_one_its_size(tmp_path):
    (tmp_path / "paint.comp").write_text("""#version 430
        layout(r32i) writeonly uniform iimage2D canvas;
        void main() {
            imageStore(canvas, ivec2(gl_GlobalInvocationID.xy), ivec4(gl_WorkGroupID.y));
        }
    """)
    launcher = Launcher(tmp_path / "paint.comp").cover([20, 3], local=[8, 2])
    assert_array_equal(launcher.launch()["canvas"], [[0] * 20, [0] * 20, [1] * 20])
    assert launcher.set(canvas=(40, 17)).cover("canvas").global_size == (32, 48, 1)


def test_sizes_and_positions_may_be_numpys_integers():
    launcher = Launcher(SAXPY, optional="bias").set(np.int64(0), X).set(a=2, y=np.int64(50))
    assert launcher.cover(kw.upload(X), np.int64(32)).groups == (4, 1, 1)
    assert launcher.set_shape(np.array([2, 1, 1]), 32).groups == (2, 1, 1)
    assert_array_equal(launcher.launch()["y"].numpy(), 2 * X[:50])


def test_none_leaves_an_output_its_default_shape():
    event = Launcher(SAXPY).set(y=3).launch(X, None, None, 2.0)
    assert_array_equal(event["y"].numpy(), 2 * X)


@pytest.mark.parametrize("name", ["defines", "uniforms", "optional"])
def test_a_bad_parameter_is_refused_at_once(name):
    with pytest.raises(kw.KernelwireError, match=f"{name} cannot be 3"):
        Launcher(SAXPY, **{name: 3})
