import re

import pytest

from kernelwire.glsl.preprocess import Preprocessor, read_text
from kernelwire.glsl.source import ShaderError


def words(text, **defines):
    return "".join(Preprocessor(defines).run(text).text.split())


def run(path, *folders):
    return Preprocessor(include_dirs=folders).run(read_text(path), path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A B\n#define B 2\nA", "2"),
        ("#define A A + 1\nA", "A+1"),
        ("#define F(x) (x*x)\nF(F(2))", "((2*2)*(2*2))"),
        ("#define F(x) x\nF + F (1)", "F+1"),
        ("#define F (x) x\nF", "(x)x"),
        ("#define F(a, b) a|b\nF((1,2),\n 3)", "(1,2)|3"),
        ("#define F() 7\nF()", "7"),
        ("#define G F\n#define F(x) [x]\nG(1)", "[1]"),
        ("#define N 3\n#define J(a, b) a ## b\n#define K(a, b) J(a, b)\nJ(v, N) K(v, N)", "vNv3"),
        ("#define L(f, ...) f(__VA_ARGS__)\nL(g, 1, 2) L(h)", "g(1,2)h()"),
        ("#define A 1 + \\\n 2\nA __LINE__", "1+23"),
        ("#define A 1\n#undef A\nA", "A"),
        ("#define e 2\n1e3 1.e+1 e", "1e31.e+12"),
        ("a /* b\n#error no\n*/ c // d", "ac"),
        ("#if 0\n#error no\nit's\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#else\nd\n#endif", "c"),
        ("#define A\n#if defined A && !defined(B) && C == 0\nyes\n#endif", "yes"),
        ("#if -7 / 2 == -3 && (1 << 4 | 0x1) == 021 && (1 || 1 / 0)\nyes\n#endif", "yes"),
        ("#version 310 es\n#if __VERSION__ == 310 && GL_ES\nyes\n#endif", "yes"),
        ("#[vertex]\na\n#[compute]\nb\n#[fragment]\nc", "b"),
        ("\ufeffa\u00a0b\u200b\r\n  #  define C d\rC // é", "abd"),
    ],
)
def test_expands_as_c_does(text, expected):
    assert words(text) == expected


def test_the_callers_macros_win_and_stay_apart_from_their_neighbours():
    assert Preprocessor({"N": -1}).run("#define N 5\n2-N").text.split() == ["2-", "-1"]
    assert words("$X X ${Y} ON", X=4, Y="a", ON=True) == "4Xa1"
    constant = "layout(constant_id = 0) const uint N = 4; N"
    assert words(constant, N=9).endswith("N=uint(9);N")


def test_includes_are_found_beside_the_file_then_in_the_folders_then_in_the_library(tmp_path):
    for name, text in {
        "main.comp": '#include "sub/a.glsl"\n#include "lib/edge.glsl"\n#include <lib/edge.glsl>\nz',
        "sub/a.glsl": '\n\n#include "b.glsl"\n#pragma include "c.glsl"',
        "sub/b.glsl": "near",
        "far/b.glsl": "hidden",
        "far/c.glsl": "\nfar",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    source = run(tmp_path / "main.comp", tmp_path / "far")
    assert source.text.split()[:2] == ["near", "far"]
    assert source.text.count("int kw_nearest") == 1
    assert [str(source.places[row]) for row in (0, 1, -1)] == [
        "b.glsl:1",
        "c.glsl:2",
        "main.comp:4",
    ]


def test_lines_keep_their_numbers():
    source = Preprocessor().run("#define F(a) \\\n a\n/*\n*/ F(\none\n) two\nthree")
    assert [place.line for place in source.places] == [4, 6, 7]


@pytest.mark.parametrize(
    "log",
    [
        "0:12(5): error: `lost' undeclared\n0:11(1): warning: unused",
        '0(11) : warning C7050: maybe\n0(12) : error C1503: undefined variable "lost"',
        "ERROR: 0:12: 'lost' : undeclared identifier",
    ],
)
def test_each_drivers_log_points_at_the_users_line(log):
    error = Preprocessor().run("a\n\n// note\nb").explain(log, lines_before=10)
    assert error.line == 4
    assert re.fullmatch(r"line 4: .*lost.*", str(error))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n$X\n$Y", r"line 2: \$X, \$Y are not defined.*defines"),
        ("\n#if 1", "line 2: this #if has no #endif"),
        ("#if 1\n#else\n#else\n#endif", "line 3: this #else belongs to no #if"),
        ("#if 1 +\n#endif", "cannot be worked out"),
        ("#if 1 / 0\n#endif", "divides by zero"),
        ("#error define N", "line 1: #error define N"),
        ("#inclde <x>", "no directive #inclde"),
        ('\n#include "lost.glsl"', "line 2: there is no file 'lost.glsl'"),
        ("#define F(a) a\n\nF(1, 2)", "line 3: the macro F takes 1 arguments, not 2"),
        ("#define F(a) a\nF(1", "never closed"),
        ("a\n/* b", "line 2: this comment is never closed"),
        ("\nx = a − b;", "line 2: the character '−'"),
        ("#define F(a) a\n" + "F(" * 100 + ")" * 100, "nested more than 64"),
        ("".join(f"#define A{n} A{n + 1} A{n + 1}\n" for n in range(40)) + "A0", "500,000 tokens"),
        ("#define J(a) a##a\n#define K(a) J(a)\n" + "K(" * 40 + "x" + ")" * 40, "too long"),
        (" " * 2**21, "more than 1,048,576 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_the_line_and_the_cause(text, message):
    with pytest.raises(ShaderError, match=message):
        words(text)


def test_a_loop_of_includes_shows_its_chain_and_missing_files_are_remembered(tmp_path):
    (tmp_path / "a.glsl").write_text('#include "b.glsl"')
    (tmp_path / "b.glsl").write_text('#include "a.glsl"')
    with pytest.raises(ShaderError, match=r"a\.glsl → b\.glsl → "):
        run(tmp_path / "a.glsl")
    files = []
    preprocessor = Preprocessor(note=files.append)
    with pytest.raises(ShaderError):
        preprocessor.run('#include "later.glsl"', tmp_path / "a.glsl")
    assert tmp_path / "later.glsl" in files


def test_line_directives_rename_and_renumber(tmp_path):
    (tmp_path / "own.glsl").write_text("#line 70\nc")
    text = """a
#define N 40
#line N 3
b __LINE__ // range 0 1
#line 7 "made/from.py"
#include "own.glsl"
d
#line nonsense
e"""
    source = Preprocessor().run(text, tmp_path / "k.comp")
    places = ["k.comp:1", "k.comp:40", "own.glsl:70", "from.py:8", "from.py:10"]
    assert list(map(str, source.places)) == places and "b 40" in source.text
    assert source.comments == {source.places[1]: " range 0 1"}
