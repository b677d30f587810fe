import re

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.gpu.device import device

XY = "readonly buffer X { float x[]; }; writeonly buffer Y { float y[]; };"
GUARD = "if (i >= y.length()) return;"
X = {"x": np.arange(7, dtype=np.float32)}
IMAGES = "layout(r32f) uniform image2D x; layout(r32f) uniform image2D y;"
ROW = {"x": np.ones((1, 7), np.float32)}


@pytest.mark.parametrize(
    ("declarations", "body", "inputs", "message"),
    [
        (XY, "y[i] = 1.0;", X, r"line 5: .* thread \(7, 0, 0\) uses y\[7\], and its length is 7"),
        (XY, f"{GUARD}\ny[i] = x[int(i) - 1];", X, r"line 6: .* \(0, 0, 0\) uses x\[-1\]"),
        (XY + "shared vec2 s[2][7];", "s[1][i].x = 1.0;", X, r"uses s\[7\]"),
        (XY + "shared float s[4];", "s[i * 99999999u] = 1.0;", X, r"uses s\[.*7 times in all"),
        (
            "struct P { int a[7]; }; buffer B { P all[]; } b;" + XY,
            "b.all[0].a[i] = 1;",
            X,
            r"uses a\[7\]",
        ),
        (
            IMAGES,
            "imageStore(y, ivec2(i, 0), vec4(1));",
            ROW,
            r"texel \(7, 0\) of y, of size \(7, 1\)",
        ),
        (
            XY + "uniform sampler2D s;",
            f"{GUARD} y[i] = texelFetch(s, ivec2(0, i / 6u), 0).x;",
            X | {"s": ROW["x"]},
            r"texel \(0, 1\) of s",
        ),
        (
            XY,
            f"{GUARD} if (i > 0u) KW_ASSERT(x[i] != 3.0, x[i], ivec2(i, -1), 0.5lf); else y[i] = 1;"
            "double unused;",
            X,
            r"line 5: KW_ASSERT\(x\[i\] != 3.0\) failed in thread \(3, 0, 0\), with x\[i\] = 3.0, "
            r"ivec2\(i, -1\) = \(3, -1\), 0.5lf = 0.5",
        ),
    ],
)
def test_faults_come_with_the_line_and_the_thread(run, declarations, body, inputs, message):
    with pytest.raises(kw.KernelwireError, match=message) as caught:
        run(declarations, body, inputs, check=True)
    assert caught.value.line in (5, 6)


def test_asserts_and_prints_cost_nothing_unchecked(run):
    result = run(XY, f"{GUARD} KW_ASSERT(false); KW_PRINT(i); y[i] = 1.0;", X)
    assert result["y"].all()
    assert not result.warnings
    assert "kw_report" not in result.launches[0].glsl()


def test_prints_come_from_the_chosen_thread(run):
    body = f"{GUARD} y[i] = 0.0;\nfor (int k = 0; k < 2; k++) KW_PRINT(k, x[i] / 2.0, k > 0);"
    assert run(XY, body, X, check=True, print_thread=[5]).warnings == [
        "kernel: line 6: thread (5, 0, 0): k = 0, x[i] / 2.0 = 2.5, k > 0 = false",
        "kernel: line 6: thread (5, 0, 0): k = 1, x[i] / 2.0 = 2.5, k > 0 = true",
    ]


def test_elements_that_are_never_written_are_counted(run):
    (warning,) = run(XY, "if (i < 5u) y[i] = 0.0;", X, check=True).warnings
    assert warning.endswith("2 of the 7 elements of y were never written. The first is [5].")
    body = "if (i < 6u) imageStore(y, ivec2(i, 0), imageLoad(x, ivec2(i, 0)));"
    (warning,) = run(IMAGES, body, ROW, check=True).warnings
    assert warning.endswith("1 of the 7 elements of y were never written. The first is [0, 6].")


def test_a_nan_is_blamed_on_the_node_where_it_first_appears():
    def kernel(x, value):
        body = f"uint i = gl_GlobalInvocationID.x; {GUARD}\ny[i] = {value};"
        return graph.add("kernel", {"x": x}, {"source": f"{XY} void main() {{ {body} }}"})

    graph = kw.Graph()
    graph.add(
        "output", {"x": kernel(kernel(kernel([2.0, 1.0, 3.0], "x[i] - 1.0"), "1.0 / x[i]"), "x[i]")}
    )
    (warning,) = graph.run(check=True).warnings
    assert re.match(
        r"kernel_2: .* first appears .* at \[1\]. line 2: thread \(1, 0, 0\) writes inf", warning
    )
    graph = kw.Graph()
    root = graph.add("math", {"a": [4.0, -1.0]}, {"op": "sqrt"})
    graph.add("output", {"x": kernel(root, "x[i]")})
    assert [text.partition(":")[0] for text in graph.run(check=True).warnings] == ["math"]


def test_a_correct_kernel_raises_no_alarm_and_gives_the_same_result(run):
    declarations = (
        XY
        + """buffer H { uint bins[64]; }; buffer Z { float z[]; };
        shared float tile[gl_WorkGroupSize.x]; const float W[2] = float[](1.0, 2.0);
        void give(out float to, float x[2]) { to = x[1]; }"""
    )
    body = """uint next = i;
        tile[gl_LocalInvocationIndex] = i < x.length() ? x[next++] : 0.0;
        barrier();
        KW_ASSERT(next <= i + 1u, next);
        if (i >= y.length()) return;
        give(y[i], float[](0.0, tile[7u - i] * W[i % 2u]));
        z[i] += 1.0;
        atomicAdd(bins[uint(x[i])], 1u);"""
    checked, plain = (run(declarations, body, X, check=check) for check in (True, False))
    assert checked.warnings == []
    assert {name: value.tolist() for name, value in checked.items()} == {
        name: value.tolist() for name, value in plain.items()
    }
    assert plain["y"].tolist() == [0, 12, 5, 8, 3, 4, 1]


def test_what_cannot_be_instrumented_is_reported(run):
    declarations = """writeonly uniform image2D y;
        void dot_at(writeonly image2D to, uint i) { imageStore(to, ivec2(i, 0), vec4(1)); }"""
    result = run(declarations, "dot_at(y, i);", outputs={"y": {"shape": [1, 8]}}, check=True)
    assert result["y"].all()
    assert all("line 5: unchecked" in text for text in result.warnings)
    assert result.warnings


@pytest.mark.parametrize(
    ("declared", "read"),
    [
        ("layout(r32f) readonly uniform image2D x;", "imageLoad(x, ivec2(i + 1u, 0))"),
        ("uniform sampler2D x;", "texelFetch(x, ivec2(i + 1u, 0), 0)"),
    ],
)
def test_a_read_past_the_edge_says_how_to_ignore_it(run, declared, read):
    shader = declared + "buffer Y { float y[]; };", f"{GUARD} y[i] = {read}.x;"
    with pytest.raises(kw.KernelwireError, match=r'set `ignore` to \["edge_reads"\]'):
        run(*shader, ROW, check=True)
    result = run(*shader, ROW, check=True, ignore=["edge_reads", "races"])
    assert result["y"].ravel()[:6].all()
    assert not result.warnings


def test_ignoring_one_finding_keeps_the_others(run):
    assert not run(XY, "if (i < 5u) y[i] = 0.0;", X, check=True, ignore="unwritten").warnings
    with pytest.raises(kw.KernelwireError, match=r"texel \(7, 0\) of y, of size \(7, 1\)\.$"):
        run(IMAGES, "imageStore(y, ivec2(i, 0), vec4(1));", ROW, check=True, ignore="edge_reads")
    with pytest.raises(kw.KernelwireError, match="edge_reads"):
        run(XY, "", X, ignore="edges")


@pytest.mark.parametrize(
    ("declared", "body"),
    [
        ("uniform ivec2 imageSize = ivec2(3);", "value = float(imageSize.x);"),
        ("", "float imageSize = 3.0; value = imageSize;"),
        ("shared float s[2][3];", "float own[s[0].length()]; value = float(own.length());"),
        ("buffer W { vec3 w[2]; } b; shared int s[b.w[0].length()];", "s[2] = 3; value = s[2];"),
        ("", "KW_ASSERT(true, 0.5lf); value = 3.0;"),
    ],
)
def test_guards_fit_around_any_names_and_constants(run, declared, body):
    body = f"float value; {body} if (i < 7u) imageStore(y, ivec2(i, 0), vec4(value));"
    result = run(IMAGES + declared, body, ROW, check=True, ignore="races")
    assert (result["y"] == 3).all()
    assert not result.warnings


def test_a_line_whose_guards_do_not_compile_is_left_unchecked_alone(run):
    with pytest.raises(kw.KernelwireError, match=r"line 6: .* uses y\[7\]"):
        run(XY, "KW_PRINT(mat2(1));\ny[i] = 1.0;", X, check=True)
    (warning,) = run(XY, f"KW_PRINT(mat2(1));\n{GUARD} y[i] = 1.0;", X, check=True).warnings
    assert "line 5: unchecked" in warning


def test_a_shader_that_leaves_no_binding_for_the_report_runs_unchecked(run):
    most = device().limits.storage_blocks
    blocks = "".join(f"buffer B{n} {{ float y{n}[8]; }};" for n in range(most))
    result = run(blocks, "".join(f"y{n}[i] = 1.0;" for n in range(most)), check=True)
    assert result[f"y{most - 1}"].all()
    assert "unchecked" in result.warnings[0]
