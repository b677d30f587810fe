from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.editor.model import dispatch
from kernelwire.editor.model.formatting import format_percent, sentence
from kernelwire.editor.model.values import brief, format_value, parsed, scrubbed
from kernelwire.errors import GraphError
from kernelwire.kernel import Limits, Range
from kernelwire.kernel.node import node_type, node_types


def param(name):
    type, _, own = name.partition(".")
    return node_type(type).params[own]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("gaussian.sigma", " 2.5 ", 2.5),
        ("gaussian.sigma", ".5", 0.5),
        ("gaussian.sigma", "1e-3", 0.001),
        ("gaussian.sigma", "", None),
        ("fill.value", "−3", -3),
        ("fill.value", "nan", "nan"),
        ("fill.value", "007", 7),
        *[("fill.shape", t, [30, 40]) for t in ("30x40", "30 × 40", "30, 40", "30 40", "(30, 40)")],
        ("slice.index", "2:, ::2", "2:, ::2"),
        ("slice.index", "3", "3"),
        ("input.column", '["a", "b"]', ["a", "b"]),
        ("input.column", "body mass", "body mass"),
        ("kernel.defines", "{'N': 4, 'FAST': True}", {"N": 4, "FAST": True}),
        ("constant.value", "[[1, 2], [3, nan]]", [[1, 2], [3, "nan"]]),
    ],
)
def test_a_value_is_read_as_people_type_it(name, text, value):
    assert repr(parsed(text, param(name))) == repr(value)


@pytest.mark.parametrize(
    "text", ["abc", "1 2 x", "[1, [2]]", "{", "ramp.out", "{1, 2}", "[" * 5000]
)
def test_an_input_takes_only_numbers(text):
    with pytest.raises(GraphError):
        parsed(text)


def test_nan_for_an_input_is_not_taken_for_a_wire():
    assert parsed("nan") == {"value": "nan"}


@given(st.text(max_size=12), st.sampled_from(["fill.shape", "gaussian.sigma", "constant.value"]))
def test_any_text_is_a_value_or_a_clear_error(text, name):
    try:
        value = parsed(text, param(name))
    except GraphError as error:
        assert error.reason
    else:
        assert parsed(format_value(value), param(name)) == value


def test_every_default_survives_being_shown_and_typed():
    for kind in node_types().values():
        for one in kind.params.values():
            if isinstance(one.default, int | float | tuple) and one.default != ():
                assert one.validate(parsed(format_value(one.default), one)) == one.validate(
                    one.default
                )


def test_brief_keeps_floats_apart_from_integers():
    assert [brief(v) for v in (2, 2.0, 0.1 + 0.2, [[1, 2, 3]] * 2)] == [
        "2",
        "2.0",
        "0.3",
        "2×3 values",
    ]


def test_scrubbing_gives_round_numbers_within_the_range():
    assert scrubbed(0.5, 20, False, Range(0, 1)) == 0.6
    assert scrubbed(0.5, 900, False, Range(0, 1)) == 1.0
    assert scrubbed(5.0, 20, False, Range(0, 1)) == 5.1
    assert scrubbed(0.0, -10, False, None) == -0.1
    assert scrubbed(3, 13, True, None) == 5
    assert scrubbed(1e308, 500, False, None) < float("inf")
    assert scrubbed(5e-324, 10, False, None) > 0


@pytest.mark.parametrize("text", ["16x8", "16×8", " 16, 8 ", "16 8", "[16, 8]"])
def test_sizes(text):
    assert dispatch.parse_sizes(text) == [16, 8]


@pytest.mark.parametrize("text", ["0", "-4", "1.5", "1 2 3 4", "wide"])
def test_bad_sizes(text):
    with pytest.raises(GraphError):
        dispatch.parse_sizes(text)


@pytest.mark.parametrize("start", [None, {"local": [8, 4]}, {"mode": "cover", "local": [16, 16]}])
@pytest.mark.parametrize("mode", dispatch.MODES[:-1])
def test_any_mode_can_be_chosen_from_any_setting(start, mode):
    def run(setting):
        graph = {"f": {"type": "fill", "params": {"shape": [37, 50], "value": 3}}}
        graph["m"] = {"type": "math", "inputs": {"a": "f", "b": 1}, "dispatch": setting}
        graph["o"] = {"type": "output", "inputs": {"x": "m"}}
        result = kw.Graph.from_dict({"kernelwire": 1, "nodes": graph}).run(fuse=False)
        assert (result["o"] == 4).all()
        return result.nodes["m"].launches[0]

    launch = run(dispatch.with_mode(start, mode, run(start)))
    assert launch.mode == mode


def test_typed_groups_choose_their_mode():
    assert dispatch.with_groups({"local": [8]}, "3x2", None) == {
        "mode": "manual",
        "local": [8],
        "groups": [3, 2],
    }
    custom = dispatch.with_groups(None, "ceil_div(width, 8), height", None)
    assert (custom["mode"], custom["groups"]) == ("custom", ["ceil_div(width, 8)", "height"])


def test_a_setting_is_judged_against_the_device():
    limits = replace(Limits(), threads=256)
    assert dispatch.problem({"local": [16, 16]}, limits) is None
    assert "allows 256" in dispatch.problem({"local": [32, 16]}, limits)


def test_doubling_tends_to_a_square():
    assert [dispatch.doubled([16, 16], n) for n in (-2, -1, 1, 2)] == [
        [8, 8],
        [16, 8],
        [32, 16],
        [32, 32],
    ]


def test_a_reason_starts_with_a_capital_unless_that_is_a_name():
    reasons = ["a loop needs a body.", "a takes numbers.", "sigma is 0.", "local size 0 is wrong."]
    assert [sentence(reason)[0] for reason in reasons] == ["A", "a", "s", "L"]


def test_a_share_is_all_or_none_only_if_it_is():
    shares = [0, 1e-6, 0.05, 0.5, 255 / 256, 1]
    assert [*map(format_percent, shares)] == ["0%", "<0.1%", "5.0%", "50%", ">99%", "100%"]
