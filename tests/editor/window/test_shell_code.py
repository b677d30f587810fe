from kernelwire.api.examples import examples
from kernelwire.editor import theme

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
    assert editor.count(theme.ERROR, DOCK, within=40) > 30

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
    assert editor.count(theme.SELECTED, DOCK, within=50) > 50  # Numbers have their colour.
    source = editor.ask("dock.code.view.text")

    editor.click(line_end(12))
    editor.type(" color = vec3(max(v, 0));")
    editor.settle()
    assert editor.ask("list(dock.code.marks), snapshot.stale") == ([12], {"kernel"})
    # Those letters are shortcuts too, and Escape leaves the field without taking them back.
    editor.key("Escape")
    assert editor.ask("list(state.root.nodes), live.playing") == (["kernel"], False)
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
    assert editor.ask("dpg.get_y_scroll(dock.code.view.region)") > 0
    assert editor.ask("state.root.nodes['k'].params['source']").endswith("// mine")
    assert editor.ask("dock.problems") == problems and shader.read_bytes() == before

    editor.click("middle(dock.code.outside)")
    editor.answer("Save")
    editor.until("dock.code.shown.name == 'k.comp' and __import__('os').path.exists('opened')")
    editor.settle()
    assert (tmp_path / "k.comp").read_text().endswith("// mine")
    assert editor.ask("dock.problems") == problems
