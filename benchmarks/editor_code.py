"""The code pane's share of a frame, by the length of its text.

    xvfb-run python -m benchmarks.editor_code

A pane of 1280×700 gets one keystroke a frame. Each figure is the main thread's processor time for
the key and for the pane's update, without Dear PyGui's rendering: the median, and the worst. The
search is for a name that is on every line.
"""

import statistics
import time

import dearpygui.dearpygui as dpg

from editor.desktop import desktop
from editor.desktop.keyboard import Keystroke
from editor.model.geometry import Box
from editor.widgets.code import CodeView
from editor.widgets.toolkit import Toolkit

LINE = "    vec3 value{0} = mix(a, b, 0.5) * sin(float({0})); // A remark.\n"
JOBS = {
    "paging": [Keystroke("Ctrl+End"), *[Keystroke("PageUp"), Keystroke("PageDown")] * 20],
    "typing": [Keystroke(text=letter) for letter in "value12 = smoothstep(a, b, value3); " * 2],
    "searching": [Keystroke("Ctrl+F"), *(Keystroke(text=letter) for letter in "value12")],
}


def frame(view: CodeView, stroke: Keystroke) -> float:
    started, reader = time.thread_time(), view.toolkit.input.reader
    assert reader
    reader(stroke)
    view.typed()
    view.update(Box(0, 0, 1280, 700), {})
    return (time.thread_time() - started) * 1000


def main() -> None:
    desktop()
    dpg.create_context()
    view = CodeView(Toolkit(1), dpg.add_window())
    dpg.create_viewport(width=1280, height=720, vsync=False)
    dpg.setup_dearpygui()
    dpg.show_viewport()
    dpg.render_dearpygui_frame()
    view.take_keys()
    for lines in (100, 5_000, 50_000):
        view.show(lines, "".join(map(LINE.format, range(lines))))
        for job, strokes in JOBS.items():
            times = [frame(view, stroke) for stroke in strokes]
            median, worst = statistics.median(times), max(times)
            print(f"{lines:>6,} lines, {job:<9} {median:6.1f} ms, worst {worst:6.1f}")


if __name__ == "__main__":
    main()
