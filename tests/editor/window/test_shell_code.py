import shutil
import signal
import subprocess

import pytest

from kernelwire.api.examples import examples
from kernelwire.editor import colors
from tests.editor.window.harness import Editor, display, write_graph

KERNEL = """#version 430
#include "gain.glsl"
layout(local_size_x = 4) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = GAIN * x[i];
}
"""
SHOWN = "snapshot.previews['k'].text.split()"
DOCK = "app.layout.boxes['dock']"


def line_end(number):
    return f"within(dock.code.view.surface, (800, 6 + 17 * ({number} - 0.5)))"


def test_a_kernel_in_files(launch, tmp_path):
    kernel, include = tmp_path / "k.comp", tmp_path / "gain.glsl"
    kernel.write_text(KERNEL)
    include.write_text("#define GAIN 2.0\n")
    node = {"type": "kernel", "inputs": {"x": [1.0, 2.0, 3.0, 4.0]}, "params": {"file": "k.comp"}}
    editor = launch({"k": node}, environment={"VISUAL": "sed -i s/5.0/7.0/"})
    assert editor.ask(SHOWN) == ["2", "4", "6", "8"]

    # Saving an include elsewhere runs the node again, and a broken one leaves the result stale.
    include.write_text("#define GAIN 5.0\n")
    editor.until(f"{SHOWN}[0] == '5'")
    include.write_text("#define GAIN 5.0\nfloat broken = nothing;\n")
    editor.until("'k' in snapshot.stale")
    assert editor.ask(SHOWN)[0] == "5"
    editor.click("tab(dock, 'Problems')")
    editor.click("row(dock.problem_list, 0)")
    editor.until("state.active == 'k' and dock.page == 'Code'")
    assert editor.ask("dock.code.shown.file.name, list(dock.code.marks)") == ("gain.glsl", [2])
    assert editor.count(colors.ERROR, DOCK, within=40) > 30

    # Mended in the window, it is written only when saved.
    editor.click(line_end(2))
    editor.key("shift+Home", "BackSpace")
    editor.until("app.title.startswith('graph.json *')")
    assert "broken" in include.read_text()
    editor.key("ctrl+s")
    editor.until("not snapshot.stale")
    assert include.read_text() == "#define GAIN 5.0\n\n"
    editor.click("middle(dock.code.outside)")
    editor.until(f"{SHOWN}[0] == '7' and '7.0' in dock.code.view.text")

    # Checked mode's findings lead to their line.
    kernel.write_text(KERNEL.replace("x[i]", "x[i + 1]"))
    editor.click("middle(app.top.buttons['Check'])")
    editor.until("dock.problems and dock.problems[0].line == 8")
    editor.click("tab(dock, 'Problems')")
    editor.click("row(dock.problem_list, 0)")
    editor.until("dock.code.shown.file.name == 'k.comp' and 8 in dock.code.marks")

    editor.click("tab(dock, 'GLSL')")
    editor.until("'local_size_x = 4' in dock.generated.view.text")
    editor.click("tab(dock, 'SPIR-V')")
    editor.until("'LocalSize 4 1 1' in dock.generated.view.text")


def test_a_kernel_from_a_template(launch):
    editor = launch({})
    editor.key("ctrl+n", "ctrl+3")
    editor.click("middle(dock.code.templates['Pattern'])")
    editor.settle()
    assert editor.ask("snapshot.previews['kernel'].form.shape") == (256, 384, 4)
    assert editor.count(colors.SELECTED, DOCK, within=50) > 50  # Numbers have their colour.
    source = editor.ask("dock.code.view.text")

    editor.click(line_end(12))
    editor.type(" color = vec3(max(v, 0));")
    editor.settle()
    assert editor.ask("list(dock.code.marks), snapshot.stale") == ([12], {"kernel"})
    # Those letters are shortcuts too, and Escape leaves the field without taking them back.
    editor.key("Escape")
    assert editor.ask("list(state.root.nodes), client.playing") == (["kernel"], False)
    editor.click(line_end(5))
    editor.type(" uniform float v = 0.5;")
    editor.settle()
    assert editor.ask("viewer.footer[1]").startswith("min 0.5   max 1 ")
    editor.click("tab(app.inspector, 'Parameters')")
    editor.fill("middle(app.inspector.parameters.form.widgets['v'].entry)", "0.25")
    editor.settle()
    assert editor.ask("viewer.footer[1]").startswith("min 0.25 ")
    editor.key("ctrl+z", "ctrl+z", "ctrl+z")
    assert editor.ask("dock.code.view.text") == source


def test_an_example_is_copied_and_never_written(launch, tmp_path):
    shader = examples()["n_bodies"].with_suffix("") / "galaxies.comp"
    before, node = shader.read_bytes(), {"type": "kernel", "params": {"file": str(shader)}}
    editor = launch({"k": node}, environment={"VISUAL": "touch opened"})
    problems = editor.ask("dock.problems")
    editor.select("k")
    editor.key("ctrl+3")
    editor.click(line_end(1))
    editor.key("ctrl+End")
    editor.type("// mine")
    editor.settle()
    assert editor.ask("dock.code.view.editor.top") > 0
    assert editor.ask("state.root.nodes['k'].params['source']").endswith("// mine")
    assert editor.ask("dock.problems") == problems and shader.read_bytes() == before

    editor.click("middle(dock.code.outside)")
    editor.answer("Save")
    editor.until("dock.code.shown.name == 'k.comp' and __import__('os').path.exists('opened')")
    editor.settle()
    assert (tmp_path / "k.comp").read_text().endswith("// mine")
    assert editor.ask("dock.problems") == problems


def test_editing_with_keys_and_mouse(launch):
    source = "void main() {\n    float glow = 1.0;\n}\n" + "// filler\n" * 500
    editor = launch({"k": {"type": "kernel", "params": {"source": source}}})
    editor.select("k")
    editor.key("ctrl+3")
    view = "dock.code.view"
    buffer = f"{view}.editor.buffer"

    # One click is enough, even from a text field.
    editor.click("tab(app.inspector, 'Parameters')")
    editor.click("middle(app.inspector.parameters.form.widgets['entry'].entry)")
    editor.until("app.context.toolkit.input.typing")
    editor.click("in_code(1, 40)")
    assert editor.ask(f"{view}.typing")
    editor.type("\rif (glo\t > 0.) {\rglow = smoo")
    assert editor.ask(f"{view}.editor.completion.chosen") == "smoothstep"
    editor.click(f"within({view}.surface, {view}.painter.candidates[0])")
    editor.type("(0., 1., glow);\r}")
    block = ["    if (glow > 0.) {", "        glow = smoothstep(0., 1., glow);", "    }"]
    assert editor.ask(f"{buffer}.lines[2:5]") == block

    editor.drag("in_code(2, 6)", "in_code(4, 5)")
    editor.key("Tab", "ctrl+slash")
    assert editor.ask(f"{buffer}.lines[2:5]") == [f"        // {line[4:]}" for line in block]
    editor.key("ctrl+z", "ctrl+z")
    editor.click("in_code(1, 12)", times=2)
    editor.key("ctrl+c", "ctrl+h", "Tab", "ctrl+v")
    editor.type("ing")
    assert editor.ask(f"{view}.editor.search.summary") == "1 of 4"
    editor.click(f"within({view}.surface, {view}.find_bar.boxes['Replace all'])")
    editor.settle()
    assert editor.ask("state.root.nodes['k'].params['source']").count("glowing") == 4

    editor.wheel("in_code(1, 12)", -4)
    assert editor.ask(f"{view}.editor.top") == 12
    editor.key("Escape", "ctrl+End")
    assert editor.ask(f"{view}.painter.grid.lines[-1]") == 506
    # The window's own shortcuts still work, but not those that edit nodes.
    editor.key("ctrl+g", "ctrl+1")
    assert editor.ask("list(state.root.nodes), dock.page") == (["k"], "Profile")
    assert not editor.ask(f"{view}.typing")


def test_quick_chords_and_other_layouts(screen, tmp_path):
    if not shutil.which("setxkbmap"):
        pytest.skip("needs setxkbmap")
    graph = write_graph(tmp_path / "g.json", {"k": {"type": "kernel", "params": {"source": ""}}})
    with display() as name, Editor(name, tmp_path, graph) as editor:
        editor.settle()
        editor.move("where('k', 'title')")
        # While the editor is stopped, so that it all falls within one frame.
        editor.process.send_signal(signal.SIGSTOP)
        editor.xdotool("key", "--delay", 0, "shift+a")
        editor.process.send_signal(signal.SIGCONT)
        editor.until("app.canvas.popup_field.ready")
        assert editor.ask("state.selection, app.canvas.board.popup.text") == ((), "")
        editor.key("Escape")

        editor.select("k")
        editor.key("ctrl+3")
        editor.click(line_end(1))
        for layout, text in (("de", "zä{@}"), ("ru", "шум")):
            subprocess.run(["setxkbmap", "-display", name, layout], check=True)
            editor.type(text)
        assert editor.ask("dock.code.view.text") == "zä{@}шум"
        # Control and the key that is Z on an American keyboard, by their codes.
        editor.xdotool("keydown", 37, "key", 52, "keyup", 37)
        editor.until("dock.code.view.text == ''")
