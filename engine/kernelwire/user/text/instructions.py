"""SPIR-V's words as instructions, and the numbers from its specification that we read."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...glsl.source import fault

MAGIC = 0x07230203
_HEADER_WORDS = 5


class Op(IntEnum):
    NAME = 5
    MEMBER_NAME = 6
    EXT_INST = 12
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    TYPE_BOOL = 20
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_MATRIX = 24
    TYPE_IMAGE = 25
    TYPE_SAMPLED_IMAGE = 27
    TYPE_ARRAY = 28
    TYPE_RUNTIME_ARRAY = 29
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    CONSTANT_TRUE = 41
    CONSTANT_FALSE = 42
    CONSTANT = 43
    CONSTANT_COMPOSITE = 44
    SPEC_TRUE = 48
    SPEC_FALSE = 49
    SPEC_CONSTANT = 50
    SPEC_COMPOSITE = 51
    FUNCTION_CALL = 57
    VARIABLE = 59
    IMAGE_TEXEL_POINTER = 60
    LOAD = 61
    STORE = 62
    COPY_MEMORY = 63
    ACCESS_CHAIN = 65
    IN_BOUNDS_ACCESS_CHAIN = 66
    PTR_ACCESS_CHAIN = 67
    DECORATE = 71
    MEMBER_DECORATE = 72
    COPY_OBJECT = 83
    SAMPLE_LOD = 88
    SAMPLE_PROJ_LOD = 92
    IMAGE_FETCH = 95
    IMAGE_WRITE = 99
    QUERY_SIZE_LOD = 103
    QUERY_LEVELS = 106
    SELECT = 169
    ATOMIC_STORE = 228
    PHI = 245
    LOOP_MERGE = 246


# Their result refers to the same memory as their first operand.
DERIVATIONS = {
    Op.IMAGE_TEXEL_POINTER, Op.LOAD, Op.ACCESS_CHAIN, Op.IN_BOUNDS_ACCESS_CHAIN,
    Op.PTR_ACCESS_CHAIN, Op.COPY_OBJECT,
}  # fmt: skip


class Decoration(IntEnum):
    SPEC_ID = 1
    BLOCK = 2
    ROW_MAJOR = 4
    ARRAY_STRIDE = 6
    MATRIX_STRIDE = 7
    BUILT_IN = 11
    NON_WRITABLE = 24
    NON_READABLE = 25
    LOCATION = 30
    BINDING = 33
    DESCRIPTOR_SET = 34
    OFFSET = 35


@dataclass
class Instruction:
    op: int
    words: list[int]


def decode(binary: bytes) -> tuple[list[int], list[Instruction]]:
    """A module's header and its instructions."""
    order = "<" if binary[:4] == MAGIC.to_bytes(4, "little") else ">"
    words: list[int] = np.frombuffer(binary, f"{order}u4", len(binary) // 4).tolist()
    if len(binary) % 4 or len(words) < _HEADER_WORDS or words[0] != MAGIC:
        raise fault(None, "this is not a SPIR-V module.")
    code, at = [], _HEADER_WORDS
    while at < len(words):
        count, op = divmod(words[at], 2**16)
        if not 0 < count <= len(words) - at:
            raise fault(None, "the SPIR-V module is cut short or damaged.")
        code.append(Instruction(op, words[at + 1 : at + count]))
        at += count
    return words[:_HEADER_WORDS], code


def encode(header: list[int], code: list[Instruction]) -> bytes:
    words = [word for part in code for word in ((len(part.words) + 1) << 16 | part.op, *part.words)]
    return np.array(header + words, np.uint64).astype("<u4").tobytes()


def string(words: list[int]) -> str:
    return np.array(words, "<u4").tobytes().partition(b"\0")[0].decode(errors="replace")


def words_of(text: str) -> list[int]:
    raw = text.encode()
    return list(map(int, np.frombuffer(raw + bytes(4 - len(raw) % 4), "<u4")))
