"""The GLSL that a launch was given, and that as SPIR-V."""

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from ..client.queue import WorkerJob
from ..code.languages import GLSL, SPIRV
from ..context import Context
from ..engine import LaunchReport
from ..model.formatting import sentence
from ..model.geometry import Box
from ..widgets.code import CodeView
from ..widgets.toolkit import offer, place
from .launches import MOST_LAUNCHES

BAR = 36


class GeneratedPage:
    def __init__(self, context: Context, parent: int) -> None:
        self.context, toolkit = context, context.toolkit
        self.region = toolkit.region(parent)
        self._bar = dpg.add_group(horizontal=True, parent=self.region)
        self.choice = dpg.add_combo(parent=self._bar)
        toolkit.button(self._bar, "Copy", lambda: dpg.set_clipboard_text(self.view.text))
        self.view = CodeView(toolkit, self.region)
        self._shown: object = None
        self._text = ""

    def update(self, box: Box, page: str) -> None:
        context, px = self.context, self.context.toolkit.px
        place(self.region, box)
        launches = context.client.snapshot.launches(context.active or "")[:MOST_LAUNCHES]
        named = {f"{n}  {one.node}: {one.kernel}": one for n, one in enumerate(launches, 1)}
        dpg.configure_item(self._bar, pos=(px(10), px(6)))
        launch = named.get(offer(self.choice, named, width=px(300)))
        if (shown := (page, launch and _source(launch))) != self._shown:
            self._shown = shown
            self._load(page, launch)
        language = GLSL if page == "GLSL" else SPIRV
        self.view.show((page, self._text), self._text, language, readonly=True)
        self.view.update(Box(0, px(BAR), box.width, box.height), {})

    def _load(self, page: str, launch: LaunchReport | None) -> None:
        wanted, comment = self._shown, "//" if page == "GLSL" else ";"

        def done(text: str) -> None:
            self._text = text if self._shown == wanted else self._text

        def failed(error: KernelwireError) -> None:
            done("\n".join(f"{comment} {line}" for line in sentence(error.reason).splitlines()))

        if launch is None:
            done(f"{comment} Select a node that launches a kernel.")
        elif page == "GLSL":
            try:
                done(launch.glsl())
            except KernelwireError as error:
                failed(error)
        else:
            done("; Compiling…")
            job = WorkerJob(LaunchReport.spirv_asm, (launch,), done, failed, "Compiling to SPIR-V")
            self.context.client.ask("spirv", job)


def _source(launch: LaunchReport) -> str | bytes:
    try:
        return launch.glsl()
    except KernelwireError:
        return launch.spirv()
