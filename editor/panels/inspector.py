"""The inspector: the active node's dispatch, parameters and tuning."""

from ..canvas import Canvas
from ..context import Context
from ..model.geometry import Box
from ..widgets.tabs import HEIGHT, Tabs
from ..widgets.toolkit import place
from .dispatch import DispatchPage
from .parameters import ParametersPage
from .tuning import TunePage

PAGES = ("Dispatch", "Parameters", "Tune")


class Inspector:
    """`page` is the one that the user chose. A node that launches nothing has only Parameters."""

    def __init__(self, context: Context, parent: int, canvas: Canvas) -> None:
        self.context, self.region = context, context.toolkit.region(parent)
        self.tabs = Tabs(context.toolkit, self.region)
        self.dispatch = DispatchPage(context, self.region)
        self.parameters = ParametersPage(context, self.region, canvas)
        self.tuning = TunePage(context, self.region)
        self.page = "Dispatch"

    def collect(self) -> None:
        """Take what was typed, before a click elsewhere changes what the fields stand for."""
        self.dispatch.form.collect()
        self.parameters.form.collect()

    def tune(self) -> None:
        self.page = "Tune"
        self.tuning.start()

    def update(self, box: Box | None) -> None:
        place(self.region, box)
        if box is None:
            return
        state, width, id = self.context.state, box.width, self.context.state.active
        node = state.current.nodes[id] if id else None
        launches = self.context.client.snapshot.launches(self.context.active or "")
        pages = ["Parameters"] if node else []
        if node and (launches or node.dispatch):
            pages = list(PAGES)
        page = self.page if self.page in pages else "Parameters"
        kind = node.type if node and node.type != id else ""
        title = id or state.current.title or "Graph", kind
        self.page = self.tabs.update(width, pages, page, title) or self.page
        body = Box(0, self.context.toolkit.px(HEIGHT), width, box.height)
        regions = self.dispatch.region, self.parameters.region, self.tuning.region
        for name, region in zip(PAGES, regions, strict=True):
            if name != page:
                place(region, None)
        if page == "Dispatch" and id:
            self.dispatch.update(body, id)
        elif page == "Tune":
            self.tuning.update(body)
        else:
            self.parameters.update(body, id)
