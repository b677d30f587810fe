import pytest

from kernelwire.glsl import templates


@pytest.fixture
def render(tmp_path, monkeypatch):
    """As a new process would, with its cache in an empty folder."""
    monkeypatch.setattr(templates, "user_cache_path", lambda name: tmp_path / name)

    def anew():
        templates._environment.cache_clear()
        return templates.render("user/half.glsl")

    yield anew
    templates._environment.cache_clear()


def test_a_compiled_template_is_kept_and_a_damaged_one_made_again(render, tmp_path):
    text = render()
    (kept,) = tmp_path.rglob("*.cache")
    whole = kept.read_bytes()
    for length in (0, 20, 60, len(whole) - 5, len(whole)):
        kept.write_bytes(whole[:length])
        assert render() == text and "kw_half" in text


def test_no_cache_is_needed(render, tmp_path):
    (tmp_path / "kernelwire").write_text("a file, where the folder should be")
    assert "kw_half" in render()
