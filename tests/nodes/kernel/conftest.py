import pytest

import kernelwire as kw

HEAD = "#version 430\nlayout(local_size_x = 8) in;\n"


@pytest.fixture
def run():
    """Runs declarations and a body, in which `i` is the thread. The body starts on line 5."""

    def run(declarations, body, inputs=None, *, dispatch=None, check=False, head=HEAD, **params):
        declarations = " ".join(declarations.split())
        main = f"void main() {{ uint i = gl_GlobalInvocationID.x;\n{body}\n}}"
        params = {"source": f"{head}{declarations}\n{main}", **params}
        return kw.run_node("kernel", inputs, params, dispatch=dispatch, check=check)

    return run
