import numpy as np
import pytest

from kernelwire.glsl.preprocess import Preprocessor
from kernelwire.glsl.source import ShaderError
from kernelwire.user.text.shader import ParsedShader


def read(declarations, body="", **options):
    return ParsedShader(Preprocessor().run(f"{declarations}\nvoid main() {{ {body} }}"), **options)


def names(ports):
    return [port.name for port in ports]


def test_ports_are_named_by_instance_then_only_member_then_block():
    interface = read("""
        buffer A { float a[]; } first;
        readonly buffer B { vec3 second[]; };
        writeonly buffer Third { float low, high; };
        buffer Fourth { readonly uint count; writeonly mat2x3 items[]; };
        uniform sampler2D fifth, sixth;
        uniform atomic_uint seventh[2];
    """).interface
    assert names(interface.inputs) == ["first", "second", "count", "fifth", "sixth", "seventh"]
    assert names(interface.outputs) == ["first", "Third", "Fourth", "seventh"]
    shapes = {port.name: port.type.shape for port in interface.ports}
    assert (shapes["second"], shapes["Fourth"], shapes["seventh"]) == ((0, 3), (0, 3, 2), (2,))


@pytest.mark.parametrize(
    ("body", "writes"),
    [
        ("x[0] = 1;", True),
        ("(x[0])++;", True),
        ("if (true) x[0] *= 2;", True),
        ("atomicAdd(x[0], 1);", True),
        ("frexp(1.0, x[0]);", True),
        ("give(1, x[0]);", True),
        ("deep();", True),
        ("x[0] = = 1;", True),
        ("int z; give(x[0], z);", False),
        ("int z[2]; z[x[0]] = x.length();", False),
        ("int x[1]; x[0] = 1;", False),
        ("{ int x; } for (int x = 0; x < 1; x++) {} x[0] = 1;", True),
    ],
)
def test_outputs_that_are_never_written_come_last(body, writes):
    declarations = """
        buffer X { int x[]; };
        buffer Y { int y[]; };
        void give(int x, out int b) { x = 1; b = x; }
        void deep() { x[0] = 1; }
    """
    outputs = read(declarations, f"y[0] = 1; {body}").interface.outputs
    assert names(outputs) == (["x", "y"] if writes else ["y", "x"])


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("float u = -1.5e1 / 2;", -7.5),
        ("uint u = ~0u >> 1;", 2**31 - 1),
        ("int64_t u = 1l << 40;", 2**40),
        ("uint8_t u = uint8_t(200);", 200),
        ("bool u = N > 2 ? true : false;", True),
        ("vec3 u = vec3(vec2(N).yx * 2.0, max(1, 0.5));", [6, 6, 1]),
        ("mat2x3 u = mat2x3(1, 2, 3, 4, 5, 6);", [[1, 4], [2, 5], [3, 6]]),
        ("mat2 u = {{1, 2}, {3, 4}};", [[1, 3], [2, 4]]),
        ("mat2 u = mat2(N);", [[3, 0], [0, 3]]),
        ("float u[] = float[](1, N);", [1, 3]),
        ("ivec2[2] u = {ivec2(1), {2, 3}};", [[1, 1], [2, 3]]),
        ("int u[1][2] = {{4, 5}};", [[4, 5]]),
    ],
)
def test_defaults_come_from_initialisers(declaration, expected):
    (uniform,) = read(f"const int N = 3; uniform {declaration}").interface.uniforms
    assert uniform.default.tolist() == expected
    assert uniform.type.shape == np.shape(expected)


def test_shared_memory_follows_the_local_size_or_fixes_it():
    follows = (
        "layout(local_size_x = 8) in; const uint N = gl_WorkGroupSize.x; shared vec2 s[N + 2];"
    )
    assert read(follows).interface.shared_bytes == 80
    assert read(follows, local=(30, 1, 1)).interface.shared_bytes == 256
    assert read(follows + "shared uint total;").interface.fixed_by is None
    assert "tile" in read("shared float tile[64];").interface.fixed_by


def test_one_element_arrays_are_unsized_only_when_they_are_walked():
    text = "buffer A { int a[1]; }; buffer B { int b[1]; };"
    ports = read(text, "a[gl_GlobalInvocationID.x] = b[0];").interface.ports
    assert [port.type.is_unsized for port in ports] == [True, False]


def test_rewriting_keeps_every_line_in_its_place():
    shader = read(
        "layout(\nlocal_size_x = 2)\nin;\nuniform\nfloat u;\nbuffer X {\nfloat x[]; };",
        "KW_ASSERT(x[0]\n> u,\nx[1]);\nx[x.\nlength()] = 1.0;\nint marker;",
    )
    for check in (False, True):
        rewritten = shader.rewrite(check)
        before = rewritten.text.partition("int marker")[0]
        assert before.count("\n") - rewritten.lines_before == 12


@pytest.mark.parametrize(
    ("declarations", "body", "message"),
    [
        ("layout(local_size_x = SIZE) in;", "float a = GAIN;", "line 1: SIZE, GAIN are not"),
        ("layout(local_size_x = group_size) in;", "", "group_size is not defined"),
        ("layout(FORMAT) uniform image2D a;", "", "FORMAT is not defined"),
        ("layout(local_size_x = 0) in;", "", "above 0"),
        ("\nuniform float a\nuniform float b;", "", "line [23]: syntax error"),
        ("", "\nif (true {\n}", r"line 3: syntax error: this '\(' is not closed"),
        ("buffer A { float a[]; } many[2][2];", "", "has one axis"),
        ("buffer A { float a[]; float b; };", "", "last member"),
        ("uniform sampler2D any[];", "int k; any[k];", "needs a size"),
        ("uniform sampler2DMS edges;", "", "use layers"),
        ("uniform float a[1 << 30];", "", "2 GiB"),
        ("", "(" * 200 + ")" * 200, "nested more than"),
        (
            "struct S0 { float a; };"
            + "".join(f"struct S{n + 1} {{ S{n} a, b; }};" for n in range(40))
            + "buffer B { S40 s[]; };",
            "",
            "cannot be read",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_the_line_and_the_cause(declarations, body, message):
    with pytest.raises(ShaderError, match=message):
        read(declarations, body)


def test_names_that_only_vulkan_reserves_are_free():
    shader = read("uniform sampler2D sampler;", "float texture2D = 1.0, demote = texture2D;")
    assert names(shader.interface.ports) == ["sampler"]
    assert shader.rewrite(check=True).checks is None


def test_a_narrow_update_must_not_repeat_an_effect():
    with pytest.raises(ShaderError, match=r"line 2: a\[k\+\+\] is uint8, so compute its index"):
        read("buffer A { uint8_t a[]; };", "int k = 0; a[k++]++;")


def test_a_missing_entry_suggests_one():
    with pytest.raises(ShaderError, match="Did you mean 'blur'"):
        read("void blur() {}", entry="blurr")
