"""The dock below the canvas: problems, the profile, and code."""

import time
from collections.abc import Callable

from .. import colors
from ..context import Context
from ..engine import Finding
from ..model.geometry import Box
from ..widgets.listing import Listing, ListRow
from ..widgets.tabs import HEIGHT, Tabs
from ..widgets.toolkit import place
from . import problems, profile
from .code import CodePage
from .generated import GeneratedPage
from .problems import Problem

# Seconds between updates of the lists while the graph plays.
REFRESH = 0.5
PAGES = ("Profile", "Problems", "Code", "GLSL", "SPIR-V")


class Dock:
    """`page` is None while it is folded away. The debugger sets `debug`, which opens a finding."""

    def __init__(
        self,
        context: Context,
        parent: int,
        reveal: Callable[[str], object],
        new_kernel: Callable[[str], None],
    ) -> None:
        self.context, self._reveal, toolkit = context, reveal, context.toolkit
        self.region = toolkit.region(parent)
        self.tabs = Tabs(toolkit, self.region)
        self.problem_list = Listing(toolkit, self.region, problems.COLUMNS)
        self.profile_list = Listing(toolkit, self.region, profile.COLUMNS)
        self.code = CodePage(context, self.region, new_kernel)
        self.generated = GeneratedPage(context, self.region)
        self._pages: dict[str | None, Listing | CodePage | GeneratedPage] = {
            "Profile": self.profile_list,
            "Problems": self.problem_list,
            "Code": self.code,
            "GLSL": self.generated,
            "SPIR-V": self.generated,
        }
        self.page: str | None = "Profile"
        self.problems: list[Problem] = []
        self.debug: Callable[[Finding], None] = lambda _: None
        self.total = ""
        self._rows: list[ListRow] = []
        self._shown: object = None

    def toggle(self, page: str) -> None:
        self.page = None if page == self.page else page

    def jump_to(self, problem: Problem) -> None:
        if problem.finding and self.problem_list.is_on_button:
            self.debug(problem.finding)
        if problem.node:
            self._reveal(problem.node)
        if problem.line:
            self.page = "Code"
            self.code.go_to(problem.file, problem.line)

    def update(self, box: Box | None) -> None:
        place(self.region, box)
        current = self._pages.get(self.page) if box else None
        for pane in (self.code, self.generated):
            if pane is not current:
                pane.view.release_keys()
        if box is None:
            return
        context, client, page, width = self.context, self.context.client, self.page, box.width
        # A playing graph's snapshots come in most frames, each with news of a few nodes.
        run = int(time.monotonic() / REFRESH) if client.playback else client.snapshot
        if (shown := (run, client.failure, context.state.prefix, page)) != self._shown:
            self._shown, self.problems = shown, problems.problems(client.snapshot, client.failure)
            self._rows, self.total = profile.profile(client.snapshot, context.state.prefix)
            if page == "Problems":
                self._rows = [problem.row for problem in self.problems]
        badges = {"Code": ("●", colors.ACCENT)} if context.drafts.unsaved else {}
        if self.problems:
            badges["Problems"] = str(len(self.problems)), self.problems[0].color
        if clicked := self.tabs.update(width, PAGES, page, badges=badges, remark=self.total):
            self.toggle(clicked)
        body = Box(0, context.toolkit.px(HEIGHT), width, box.height)
        for other in self._pages.values():
            if other is not current:
                place(other.region, None)
        if page == "Profile":
            if row := self.profile_list.update(
                body, self._rows, context.active, "Nothing has run."
            ):
                self._reveal(str(row.key))
        elif page == "Problems":
            if row := self.problem_list.update(body, self._rows, empty="No problems."):
                self.jump_to(self.problems[self._rows.index(row)])
        elif page == "Code":
            self.code.update(body, self.problems)
        elif page:
            self.generated.update(body, page)
