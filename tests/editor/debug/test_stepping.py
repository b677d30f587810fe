"""Moving through the trace of a real kernel, and its variables as text."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.editor.colors import FAINT, PANEL
from kernelwire.editor.debug import variables
from kernelwire.editor.debug.annotations import abbreviated
from kernelwire.editor.debug.grids import ValueGrid
from kernelwire.editor.debug.stepping import Line, Stepper, renumbering

SOURCE = """layout(local_size_x = 4) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
shared float seen[4];
struct Hit { vec2 at; int counts[2]; };
float square(float v) {
    float product = v * v;
    return product;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    seen[i] = x[i];
    barrier();
    float sum = 0.0;
    for (uint n = 0; n < i; n++)
        sum += square(seen[n]);
    Hit hit = Hit(vec2(sum, 0.5), int[2](7, 8));
    barrier();
    y[i] = hit.at.x;
}
"""


def line(number):
    return Line(None, number)


@pytest.fixture(scope="module")
def graph():
    graph = kw.Graph()
    graph.add("kernel", {"x": [2.0, 3.0, 4.0, 5.0]}, {"source": SOURCE}, id="k")
    return graph


@pytest.fixture(scope="module")
def steps(graph):
    return kw.debug(graph, "k", thread=(2, 0, 0)).steps


def walk(stepper, move, *arguments):
    """The lines at which a move stops, until it goes no further."""
    lines = [stepper.line.number]
    while True:
        index = stepper.index
        move(*arguments)
        if stepper.index == index:
            return lines
        lines.append(stepper.line.number)


def test_over_stays_in_the_function_and_into_enters_calls_both_ways(steps):
    stepper = Stepper(steps)
    forwards = walk(stepper, stepper.over, 1)
    assert [n for n in forwards if n != 15] == [11, 12, 13, 14, 16, 16, 17, 18, 19]
    assert walk(stepper, stepper.over, -1) == forwards[::-1]
    forwards = walk(stepper, stepper.into, 1)
    assert [n for n in forwards if n in (7, 8, 16)] == [7, 8, 16, 7, 8, 16]
    assert walk(stepper, stepper.into, -1) == forwards[::-1]


def test_out_goes_to_after_the_call_or_to_before_it(steps):
    stepper = Stepper(steps)
    stepper.go_to_visit(line(7), 1)
    assert [stepper.lines[index] for index in stepper.callers()] == [line(16)]
    stepper.out(1)
    assert (stepper.line, stepper.step.values["sum"]) == (line(16), 13)
    stepper.go_to_visit(line(7), 1)
    stepper.out(-1)
    assert (stepper.line, stepper.step.values["sum"]) == (line(15), 4)


def test_breakpoints_stop_a_run_and_a_step_over(steps):
    stepper = Stepper(steps)
    assert walk(stepper, stepper.resume, 1, {line(8)}) == [11, 8, 8, 19]
    assert walk(stepper, stepper.resume, -1, {line(8)}) == [19, 8, 8, 11]
    assert walk(stepper, stepper.over, 1, {line(8)}).count(8) == 2


def test_run_to_a_line_goes_back_if_it_never_comes_again(steps):
    stepper = Stepper(steps)
    stepper.run_to(line(16))
    stepper.run_to(line(16))
    assert stepper.visit == 1
    stepper.run_to(line(12))
    stepper.run_to(line(4))
    assert stepper.line == line(12)


def test_barriers(steps):
    stepper = Stepper(steps)
    assert stepper.last_barrier is None
    assert walk(stepper, stepper.to_barrier, 1) == [11, 13, 18]
    assert (stepper.last_barrier, stepper.step.shared["seen"].tolist()) == (1, [2, 3, 4, 5])


def test_values_stand_beside_the_lines_of_open_calls_only(steps):
    stepper, code = Stepper(steps), SOURCE.splitlines()

    def shown():
        latest = stepper.latest().items()
        return {at.number: variables.beside(code[at.number - 1], steps[n]) for at, n in latest}

    stepper.go_to_visit(line(7), 1)
    assert shown()[7].split("    ") == ["product = 9", "v = 3"]
    assert shown()[16].split("    ") == ["sum = 4", "seen[0] = 2", "n = 0"]
    assert not shown().keys() & {8, 17}
    stepper.run_to(line(17))
    assert shown()[17].startswith("hit = {at: (13, 0.5), counts: (7, 8)}")
    assert 7 not in shown()
    assert variables.beside(code[18], steps[-1]) == "y[2] = 13    i = 2    hit.at = (13, 0.5)"


def test_lines_are_followed_through_an_edit():
    moved = renumbering(None, ["a", "b", "c", "d", "e"], ["new", "a", "B", "c", "e"])
    assert [moved(line(number)).number for number in range(1, 6)] == [2, 3, 4, 5, 5]
    assert moved(Line("other.glsl", 1)).number == 1


def test_structs_and_arrays_unfold(steps):
    rows = variables.tree(steps[-1], {"hit", "hit.counts"})
    texts = {row.path: row.text for row in rows}
    assert (texts["hit.at"], texts["hit.counts[1]"]) == ("(13, 0.5)", "8")
    assert "hit.at[0]" not in texts


@pytest.mark.parametrize(("column", "path"), [(0, "y"), (8, "hit"), (12, "hit.at"), (5, None)])
def test_the_name_under_the_mouse(column, path):
    assert variables.path_at("y[i] = hit.at.x;", column) == path


def test_threads_that_never_came_are_hatched(graph):
    grid = ValueGrid.of(kw.watch(graph, "k", "sum", line=16), 1)
    assert (grid.size, grid.extremes, grid.thread(3)) == ((2, 2), (4, 29), (3, 0, 0))
    pixels = grid.painted(0, np.arange(32) // 16, np.arange(32) // 16, "viridis")
    assert {tuple(pixel) for pixel in pixels[:16, :16].reshape(-1, 4)} == {FAINT, PANEL}
    assert len(np.unique(pixels[16:, 16:].reshape(-1, 4), axis=0)) == 1


def test_a_struct_in_every_thread_has_a_lane_for_each_number(graph):
    grid = ValueGrid.of(kw.watch(graph, "k", "hit", line=17), 1)
    assert grid.lanes[:2] == (".at.x", ".at.y")
    assert grid.values[2].tolist() == [13, 0.5, 7, 8]


def test_a_wrapped_row_has_no_cells_past_its_end():
    grid = ValueGrid.of(np.arange(7), 1)
    assert grid.cells(0, np.arange(2), np.arange(4)).tolist() == [[0, 1, 2, 3], [4, 5, 6, -1]]
    volume = ValueGrid.of(np.zeros((2, 3, 4)), 3)
    assert volume.thread(volume.cell_of((3, 1, 1))) == (3, 1, 1)
    assert volume.cell_of((4, 0, 0)) is None


def test_a_few_large_counts_do_not_darken_the_rest():
    counts = ValueGrid.of(np.array([1, 2, 2, 4, 8, 3000], np.uint32), 1)
    assert len(np.unique(counts.colors(np.arange(6)[None], "gray")[0], axis=0)) == 5
    assert ValueGrid.of(np.arange(6), 1).log_unit is None


def test_counts_fit_the_gutter():
    counts = 99_999, 100_000, 999_600, 12_345_678_901
    assert list(map(abbreviated, counts)) == ["99,999", "100k", "1M", "12.3G"]
