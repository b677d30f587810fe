import json

from kernelwire.editor import colors

NODES = {
    "noise": {"type": "random", "params": {"shape": [50, 100]}},
    "root": {"type": "math", "inputs": {"a": "noise"}, "params": {"op": "sqrt"}},
    "wave": {"type": "math", "inputs": {"a": "root"}, "params": {"op": "sin"}},
    "total": {"type": "reduce", "inputs": {"x": "wave"}},
    "result": {"type": "output", "inputs": {"x": "total"}},
    "mine": {
        "type": "kernel",
        "inputs": {"x": "noise"},
        "params": {
            "source": "layout(local_size_x = 64) in; buffer X { float x[]; }; shared float s[32];"
            "void main() { s[0] = 1.0; barrier(); if (gl_GlobalInvocationID.x < x.length())"
            "x[gl_GlobalInvocationID.x] += s[0]; }"
        },
    },
}
PAGE = "app.inspector.dispatch"
DRAWING = f"(*dpg.get_item_rect_min({PAGE}.coverage.surface.item), 1150, 355)"


def entry(name):
    return f"{PAGE}.form.widgets[{name!r}].entry"


def set_field(editor, name, text):
    editor.fill(f"middle({entry(name)})", text)
    editor.settle()


def test_dispatch_live(launch, tmp_path):
    tunings = tmp_path / "tunings.json"
    editor = launch(NODES, environment={"KERNELWIRE_TUNINGS": str(tunings)})

    # The profile selects a node.
    profile = editor.ask("cells(dock.profile_list)")
    assert {row[0]: row[6] for row in profile}["root"] == "19.5 KiB"
    editor.click("row(dock.profile_list, 0)")
    assert editor.ask("state.active") == profile[0][0]

    # A setting changes the groups at once, and idle threads are drawn.
    editor.key("Home")
    editor.select("root")
    editor.pick(entry("mode"), "cover")
    set_field(editor, "local", "16x16")
    assert editor.ask(f"cells({PAGE}.listing)")[0][1:3] == ["16×16", "7×4"]
    texts = editor.ask(f"{PAGE}.coverage.texts")
    assert texts[:2] == ["group 6, 3", "8 of 256 work"] and "2,168 idle (30%)" in texts
    assert editor.count(colors.WARNING, DRAWING) > 2000
    assert editor.count(colors.ERROR, DRAWING) == 0

    # An invalid one turns red, with the reason and the limit.
    set_field(editor, "local", "64x64")
    assert "allows 1,024" in editor.ask(f"dpg.get_value({PAGE}.reason)")
    assert editor.count(colors.ERROR_FILL, "app.layout.boxes['inspector']", within=2) > 1000
    set_field(editor, "local", "many")
    assert "whole numbers" in editor.ask(f"dpg.get_value({PAGE}.form.refusal)")
    editor.key("ctrl+z", "ctrl+z", "ctrl+z")
    assert editor.ask("state.root.nodes['root'].dispatch") is None

    # The user's own kernel may leave elements uncovered.
    editor.select("mine")
    set_field(editor, "groups", "50")
    assert "1,800 uncovered" in editor.ask(f"{PAGE}.coverage.texts")
    assert editor.count(colors.ERROR, DRAWING, within=90) > 1000
    ((*_, shared, bandwidth, time),) = editor.ask(f"cells({PAGE}.listing)")
    assert shared == "128 B" and float(bandwidth.lstrip("<")) > 0 and time.endswith("s")

    editor.select("total")
    launches = editor.ask("len(snapshot.launches('total'))")
    assert len(editor.ask(f"cells({PAGE}.listing)")) == launches > 0
    # On a GPU the last workgroup finishes the sum, in the same launch.
    assert launches > 1 or not editor.ask("snapshot.limits.software")

    assert editor.count(colors.FUSED, "app.layout.boxes['canvas']", within=25) < 50
    editor.click("middle(app.top.buttons['Fuse'])")
    editor.settle()
    assert any({"root", "wave"} <= group for group in editor.ask("snapshot.fused"))
    assert "fused" in editor.ask("dock.total")
    assert editor.count(colors.FUSED, "app.layout.boxes['canvas']", within=25) > 200

    editor.select("wave")
    editor.click("tab(app.inspector, 'Tune')")
    plain = editor.count(colors.GOOD, "app.layout.boxes['inspector']")
    editor.click("middle(app.inspector.tuning.button)")
    editor.settle()
    assert editor.ask("dpg.get_value(app.inspector.tuning.words)").startswith("Best: ")
    assert editor.count(colors.GOOD, "app.layout.boxes['inspector']") > plain
    # How many pixels the lines take depends on the times, so their points are counted too.
    series = "dpg.get_item_children(dpg.get_item_children(app.inspector.tuning.plot, 1)[-1], 1)"
    untuned, *tried = editor.ask(f"[dpg.get_value(one)[1] for one in {series}]")
    assert len(untuned) == 2 and len(tried[0]) > 2
    assert all(ms > 0 for times in tried for ms in times)
    assert isinstance(json.loads(tunings.read_text()), dict)
    assert editor.ask("state.root.nodes['wave'].dispatch") is None
