"""What a checked launch left in its report buffer, as messages with the line and the thread."""

from math import prod

import numpy as np

from ...dtypes import Array, Shape
from ...ir.dispatch import triple
from ...ir.findings import OUT_OF_RANGE, Access, Finding
from .checks import Checks, Site

# The kinds of value in a record, as shaders/user/checks.glsl numbers them.
_KINDS = ("<f4", "<i4", "<u4", "?", "<f8", "<i8", "<u8")
_STARTS_VALUE = 8
_IGNORING = 'If that is meant, set `ignore` to ["edge_reads"].'
_ADVICE = {
    "load": f" A load past an image's edge gives zeros. {_IGNORING}",
    "fetch": f" A fetch past the edge gives zeros on most drivers. {_IGNORING}",
}

CUT_SHORT = (
    "the software driver cut this kernel's loops short, so it has no result. llvmpipe allows "
    "65,535 iterations in all for a thread and its 7 neighbours. Give each thread less to do, "
    "or run it on a GPU."
)


def findings(checks: Checks, words: Array, covered: list[tuple[Shape, int]]) -> list[Finding]:
    """Read a report, given each covered port's shape in elements and the first word of its bits."""
    if words[0]:
        return [Finding("cut", None, CUT_SHORT)]
    records = words[checks.records_start : checks.bits_start].reshape(-1, checks.RECORD)
    found = [
        _finding(site, record, int(count))
        for site, record, count in zip(checks.sites, records, words[2:], strict=False)
        if count
    ]
    prints = records[len(checks.sites) :][: words[1]]
    found += [_finding(checks.sites[record[0]], record, 1) for record in prints]
    if words[1] > len(prints):
        found.append(
            Finding("print", None, f"{words[1] - len(prints):,} more prints are left out.")
        )
    for port, (shape, start) in zip(checks.covered, covered, strict=True):
        bits = np.unpackbits(words[start:].view(np.uint8), count=prod(shape), bitorder="little")
        if missing := bits.size - np.count_nonzero(bits):
            first = [int(index) for index in np.unravel_index(bits.argmin(), shape)]
            reason = f"{missing:,} of the {bits.size:,} elements of {port.name} were never written"
            found.append(
                Finding("unwritten", port.resource.place, f"{reason}. The first is {first}.")
            )
    return found


def _finding(site: Site, record: Array, count: int) -> Finding:
    values = _values(record)
    access = Access.at(site.place, triple(record[1:4].tolist()), site.kind in ("texel", "finite"))
    thread = f"thread {access.thread}"
    named = ", ".join(map("{} = {}".format, site.labels, values))
    match site.kind:
        case "index":
            reason = f"{thread} uses {site.subject}[{values[0]}], and its length is {values[1]}"
        case "texel" | "load" | "fetch":
            reason = f"{thread} uses texel {values[0]} of {site.subject}, of size {values[1]}"
        case "finite":
            reason = f"{thread} writes {values[0]} to {site.subject}"
        case "assert":
            reason = f"KW_ASSERT({site.subject}) failed in {thread}{named and f', with {named}'}"
        case "print":
            return Finding("print", site.place, f"{thread}: {named or 'got here'}", (access,))
    if site.kind in OUT_OF_RANGE:
        reason = f"index out of range: {reason}"
    times = f" ({count:,} times in all)" if count > 1 else ""
    reason = f"{reason}{times}.{_ADVICE.get(site.kind, '')}"
    variable = "" if site.kind == "assert" else site.subject
    return Finding(site.kind, site.place, reason, (access,), variable)


def _values(record: Array) -> list[str]:
    groups: list[list[str]] = []
    for kind, *bits in record[5:].reshape(-1, 3)[: record[4]].tolist():
        if kind & _STARTS_VALUE or not groups:
            groups.append([])
        value = np.array(bits, "<u4").view(_KINDS[kind % _STARTS_VALUE % len(_KINDS)])[0]
        groups[-1].append(str(value).lower())
    return [group[0] if len(group) == 1 else f"({', '.join(group)})" for group in groups]
