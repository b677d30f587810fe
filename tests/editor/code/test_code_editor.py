"""The code pane with no window. In these texts | is the caret, and ^ the selection's other end."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelwire.editor.code import motion
from kernelwire.editor.code.buffer import START, TextBuffer, TextPosition
from kernelwire.editor.code.editor import Clipboard, CodeEditor
from kernelwire.editor.code.languages import EXPRESSION, GLSL, tokenize


def opened(marked, language=GLSL):
    held = [""]
    text = marked.replace("|", "").replace("^", "")
    editor = CodeEditor(text, Clipboard(lambda: held[-1], held.append), language)
    caret = START.after(marked.replace("^", "").partition("|")[0])
    anchor = START.after(marked.replace("|", "").partition("^")[0]) if "^" in marked else caret
    editor.buffer.select(anchor, caret)
    return editor


def play(editor, *keys):
    """Each is a chord, or in a list some text to type."""
    for key in keys:
        if isinstance(key, list):
            for letter in key[0]:
                editor.type(letter)
        else:
            editor.press(key)
    return editor


def marked(editor):
    buffer = editor.buffer
    lines = list(buffer.lines)
    for at, sign in sorted({buffer.anchor: "^", buffer.caret: "|"}.items(), reverse=True):
        lines[at.line] = lines[at.line][: at.column] + sign + lines[at.line][at.column :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        ("abc|d\nx\n\tefg", ["Down", "Down"], "abcd\nx\n\t|efg"),
        ("abc|d\nx\nefgh", ["Down", "Shift+Down"], "abcd\nx^\nefg|h"),
        ("a.xy += b|", ["Ctrl+Left", "Ctrl+Left", "Ctrl+Shift+Left"], "a.|xy ^+= b"),
        ("  a|b", ["Home"], "  |ab"),
        ("  a|b", ["Home", "Home", "Left"], "|  ab"),
        ("a^bc|d", ["Left"], "a|bcd"),
        ("    a;|", ["Enter"], "    a;\n    |"),
        ("    a;|", ["Enter", "Enter"], "    a;\n\n    |"),
        ("f() { // why|", ["Enter"], "f() { // why\n    |"),
        ("a; // {|", ["Enter"], "a; // {\n|"),
        ("\tif (a) {|}", ["Enter"], "\tif (a) {\n\t\t|\n\t}"),
        ("  if (a &&\n      b) {|", ["Enter", ["}"]], "  if (a &&\n      b) {\n  }|"),
        ("f(a,\n  b);|", ["Enter"], "f(a,\n  b);\n|"),
        ("        |a", ["Backspace"], "    |a"),
        ("a\n|b", ["Backspace"], "a|b"),
        ("one two|", ["Ctrl+Backspace"], "one |"),
        ("a|b", ["Tab"], "a   |b"),
        ("a^b|c", ["Tab"], "    a^b|c"),
        ("^a\n\nb\n|c", ["Tab"], "^    a\n\n    b\n|c"),
        ("^\ta\n      b\n c|", ["Shift+Tab"], "^a\n  b\nc|"),
        ("^  a\n\n    b|", ["Ctrl+Slash"], "^  // a\n\n  //   b|"),
        ("^// a\n  //b|", ["Ctrl+K"], "^a\n  b|"),
        ("a\nb|\nc", ["Alt+Down", "Alt+Down"], "a\nc\nb|"),
        ("a\n^b\nc|", ["Alt+Up"], "^b\nc|\na"),
        ("a|b", ["Ctrl+D"], "ab\na|b"),
        ("a|b\nc", ["Ctrl+X", "End", "Ctrl+V"], "ab\nc|"),
        ("^ab|c", ["Ctrl+X", "End", "Ctrl+V"], "cab|"),
        ("^ab|", ["Ctrl+V"], "^ab|"),
        ("|", [["x = y + z"], "Ctrl+Z"], "x = y +|"),
        ("^ab|", [["x"], "Ctrl+Z"], "^ab|"),
        ("|{ /* } */ (\n) }", ["Ctrl+M"], "{ /* } */ (\n) }|"),
        ("|", [["smoo"], "Enter"], "smoothstep|"),
        ("|", [["gl_glo"], "Tab"], "gl_GlobalInvocationID|"),
        ("float speed; // spell\n|", [["spe"], "Down", "Tab"], "float speed; // spell\nspeed|"),
        ("|", [["sin"], "Enter"], "sin\n|"),
        ("|", [["smoo"], "Escape", "Enter"], "smoo\n|"),
        ("// |", [["smoo"], "Enter"], "// smoo\n|"),
        ("|a Ab ab", ["Ctrl+F", ["ab"]], "a ^Ab| ab"),
        ("|a Ab ab", ["Ctrl+F", ["ab"], "Enter", "Enter", "Shift+Enter"], "a Ab ^ab|"),
        ("^a| a", ["Ctrl+H", "Tab", ["aa"], "Enter"], "aa ^a|"),
        ("|a.b a.b axb", ["Ctrl+H", ["a.b"], "Tab", [r"\1"], "Ctrl+Enter"], r"^\1| \1 axb"),
        ("^a| a", ["Ctrl+H", "Tab", ["b"], "Ctrl+Enter", "Ctrl+Z"], "^a| a"),
    ],
)
def test_keys(before, keys, after):
    assert marked(play(opened(before), *keys)) == after


def test_the_mouse_selects_by_letters_words_and_lines():
    editor = opened("|one two three\nfour")
    editor.click(TextPosition(0, 5), clicks=2)
    assert editor.buffer.selected == "two"
    editor.drag(TextPosition(0, 1))
    assert marked(editor) == "|one two^ three\nfour"
    editor.click(TextPosition(1, 2), extend=True)
    assert editor.buffer.selected == " three\nfo"
    editor.click(TextPosition(0, 2), clicks=3)
    assert editor.buffer.selected == "one two three\n"


def test_search_by_case_and_whole_words():
    search = play(opened("|x X xs"), "Ctrl+F", ["x"]).search
    assert search.summary == "1 of 3"
    search.whole_words = True
    assert search.matches == [(0, 0), (0, 2)]
    search.match_case = True
    assert search.matches == [(0, 0)]


def test_each_language_has_its_own_words_and_comments():
    assert marked(play(opened("|", EXPRESSION), ["wher"], "Tab", "Ctrl+K")) == "# where|"
    editor = opened("|")
    editor.related = lambda: ["float included_gain;"]
    assert marked(play(editor, ["inc"], "Tab")) == "included_gain|"


def test_block_comments_span_lines():
    buffer = TextBuffer("a /*/ b\n(\n*/ 1e-3 // /*\nvec3 /**/\nif")
    kinds = [[token.kind for token in buffer.tokens(line)] for line in range(5)]
    assert kinds[1:4] == [["comment"], ["comment", "number", "comment"], ["type", "comment"]]
    assert kinds[4] == ["keyword"] and motion.brackets_at(buffer, TextPosition(1, 0)) is None
    buffer.replace(START, TextPosition(0, 4), "")
    assert motion.brackets_at(buffer, TextPosition(1, 0)) == ((1, 0), None)


def test_a_text_changed_elsewhere_keeps_the_caret_and_can_be_undone():
    editor = opened("a\nb|c")
    editor.buffer.load("new\r\na\r\nbc")
    assert marked(editor) == "new\na\nb|c"
    assert marked(play(editor, "Ctrl+Z")) == "a\nb|c"


def test_an_edit_in_a_long_text_tokenizes_only_what_is_near():
    editor = opened("".join(f"float v{n} = {n}.0;\n" for n in range(20_000)) + "|")
    tokenize.cache_clear()
    play(editor, ["v19"], "Tab", "Enter").reveal(columns=80)
    assert editor.buffer.lines[-2] == "v19999" and editor.top > 19_900
    assert tokenize.cache_info().misses < 1000


CHORDS = """Left Right Up Down Shift+Left Shift+Down Ctrl+Shift+Right Shift+Home End PageUp Ctrl+A
    Backspace Delete Ctrl+Backspace Enter Tab Shift+Tab Ctrl+K Alt+Up Alt+Down Ctrl+D Ctrl+X Ctrl+V
    Ctrl+Z Ctrl+Y Ctrl+Space Ctrl+M Ctrl+H Ctrl+Enter F3 Escape"""
TEXTS = st.text("ab (){}/*\t\né", max_size=30)
KEYS = st.lists(
    st.sampled_from(CHORDS.split()) | st.text("ab ({})/*é", max_size=3).map(lambda text: [text]),
    min_size=10,
    max_size=40,
)


@settings(max_examples=150, deadline=None)
@given(TEXTS, KEYS)
def test_any_edits_can_be_undone_and_redone(text, keys):
    editor = opened(f"|{text}")
    buffer, seen = editor.buffer, {text}
    for key in keys:
        for single in [[letter] for letter in key[0]] if isinstance(key, list) else [key]:
            seen.add(play(editor, single).buffer.text)
        assert all(buffer.clamped(at) == at for at in buffer.selection)
        last = len(buffer.lines) - 1
        assert buffer.tokens(last) == TextBuffer(buffer.text).tokens(last)
    final, steps = buffer.text, 0
    while True:
        version = buffer.version
        buffer.undo()
        if buffer.version == version:
            break
        steps += 1
        assert buffer.text in seen
    assert buffer.text == text
    for _ in range(steps):
        buffer.redo()
    assert buffer.text == final


@settings(deadline=None)
@given(TEXTS, st.integers(0, 30), st.integers(0, 30), TEXTS)
def test_replacing_is_slicing(text, one, other, new):
    (start, end), buffer = sorted((one, other)), TextBuffer(text)
    buffer.replace(START.after(text[:start]), START.after(text[:end]), new)
    assert buffer.text == text[:start] + new + text[end:]
    buffer.load(new)
    assert buffer.text == new


@settings(max_examples=40, deadline=None)
@given(TEXTS, KEYS)
def test_no_key_changes_a_read_only_text(text, keys):
    editor = opened(f"|{text}")
    editor.readonly = True
    assert play(editor, *keys).buffer.text == text
