"""Small kernels with one fault each, beside their mended twins.

In a body, «faulty|mended» is the difference. `//A` ends the line that a finding names, and `//B`
that of its second access, if it is another. `i` is the thread, and `l` its place in a group of 32.
No loop here depends on a barrier to end, so no kernel can hang a GPU even if the check fails.
"""

import re
from dataclasses import dataclass

import numpy as np

BUFFERS = "readonly buffer X { float x[]; }; buffer Y { float y[]; };"
COUNTS = "readonly buffer X { float x[]; }; buffer Y { uint y[]; };"
IMAGES = "layout(r32f) readonly uniform image2D x; layout(r32f) uniform image2D y;"
TILE = BUFFERS + " shared float tile[32];"
PARTICLES = (
    "struct P { vec3 at; float mass; }; readonly buffer X { float x[]; }; buffer Y { P y[]; };"
)


@dataclass(frozen=True)
class Planted:
    kind: str
    variable: str
    declarations: str
    body: str

    def source(self, mended):
        is_image = "image2D" in self.declarations
        local = "local_size_x = 8, local_size_y = 4" if is_image else "local_size_x = 32"
        text = (
            f"#version 430\nlayout({local}) in;\n{self.declarations}\nvoid main() {{\n"
            "uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;\n"
            f"ivec2 p = ivec2(gl_GlobalInvocationID.xy);\n{self.body}\n}}"
        )
        return re.sub(r"«(.*?)\|(.*?)»", r"\2" if mended else r"\1", text, flags=re.DOTALL)

    @property
    def inputs(self):
        x = np.arange(1, 129, dtype=np.float32)
        return {"x": x.reshape(8, 16) if "image2D" in self.declarations else x}

    @property
    def lines(self):
        """Those of the first access and of the last."""
        marked = {
            mark: number
            for number, line in enumerate(self.source(mended=False).split("\n"), 1)
            for mark in re.findall(r"//([AB])", line)
        }
        return marked["A"], marked.get("B", marked["A"])


def race(variable, declarations, body):
    return Planted("race", variable, declarations, body)


def early(variable, declarations, body):
    return Planted("uninitialized", variable, declarations, body)


def missed(body, functions=""):
    return Planted("barrier", "", TILE + functions, body)


PLANTED = {
    "reverse": race("tile", TILE, """
        tile[l] = x[i]; //A
        «|barrier();»
        y[i] = tile[31u - l]; //B"""),
    "neighbour_in_one_warp": race("tile", TILE, """
        tile[l] = x[i]; //A
        «|barrier();»
        y[i] = tile[l ^ 1u]; //B"""),
    "memory_barrier_is_no_barrier": race("tile", TILE, """
        tile[l] = x[i]; //A
        «memoryBarrierShared|barrier»();
        y[i] = tile[(l + 1u) % 32u]; //B"""),
    "stride_from_a_uniform": race("tile", TILE + "uniform uint stride = 3u;", """
        tile[l] = x[i]; //A
        «|barrier();»
        y[i] = tile[l * stride % 32u]; //B"""),
    "write_after_read": race("tile", TILE, """
        tile[l] = x[i]; barrier();
        float v = tile[31u - l]; //B
        «|barrier();»
        tile[l] = v; //A
        barrier(); y[i] = tile[0];"""),
    "reduction": race("tile", TILE, """
        tile[l] = x[i]; barrier();
        for (uint s = 16u; s > 0u; s >>= 1) {
            if (l < s) tile[l] += tile[l + s]; //A
            «|barrier();»
        }
        barrier(); y[i] = tile[0];"""),
    "scan_in_place": race("tile", TILE, """
        tile[l] = x[i]; barrier();
        for (uint s = 1u; s < 32u; s *= 2u) {
            float v = l >= s ? tile[l - s] : 0.0; //B
            «|barrier();»
            tile[l] += v; //A
            barrier();
        }
        y[i] = tile[l];"""),
    "tile_loaded_again": race("tile", TILE, """
        float sum = 0.0;
        for (uint t = 0u; t < 4u; t++) {
            tile[l] = x[32u * t + l]; //A
            barrier();
            for (int k = 0; k < 32; k++) sum += tile[k]; //B
            «|barrier();»
        }
        y[i] = sum;"""),
    "broadcast": race("first", BUFFERS + "shared float first;", """
        if (l == 0u) first = x[i]; //A
        «|barrier();»
        y[i] = first; //B"""),
    "shared_counter": race("count", BUFFERS + "shared uint count;", """
        if (l == 0u) count = 0u;
        barrier();
        «count++|atomicAdd(count, 1u)»; //A
        barrier(); y[i] = float(count);"""),
    "different_values": race("flag", BUFFERS + "shared uint flag;", """
        flag = «l == 13u ? 2u : 1u|1u»; //A
        barrier(); y[i] = float(flag);"""),
    "bins_cleared_late": race("bins", BUFFERS + "shared uint bins[32];", """
        bins[l] = 0u; //A
        «|barrier();»
        atomicAdd(bins[uint(x[i]) % 8u], 1u); //B
        barrier(); y[i] = float(bins[l]);"""),
    "transpose": race("tile", IMAGES + "shared float tile[4][8];", """
        tile[l / 8u][l % 8u] = imageLoad(x, p).x; //A
        «|barrier();»
        imageStore(y, p, vec4(tile[l % 4u][l / 4u])); //B"""),
    "one_component": race("quads", BUFFERS + "shared vec4 quads[8];", """
        quads[l / 4u][l % «2|4»u] = x[i]; //A
        barrier(); y[i] = quads[l / 4u].x;"""),
    "out_argument": race("tile", TILE + "void get(uint i, out float v) { v = x[i]; }", """
        get(i, tile[l]); //A
        «|barrier();»
        y[i] = tile[31u - l]; //B"""),
    "result_is_right_anyway": race("tile", TILE, """
        tile[l] = x[i]; //A
        «|barrier();»
        y[i] = x[i] + 0.0 * min(tile[31u - l], 1.0); //B"""),
    "blur_in_place": race("y", BUFFERS, """
        float left = «y|x»[max(i, 1u) - 1u]; //B
        y[i] = left + x[i]; //A"""),
    "global_sum": race("y", COUNTS, """
        «y[0] += uint(x[i])|atomicAdd(y[0], uint(x[i]))»; //A"""),
    "scatter": race("y", BUFFERS, """
        y[«i / 2u|i»] = x[i]; //A"""),
    "local_id_for_global": race("y", BUFFERS, """
        y[«l|i»] = x[i]; //A"""),
    "barrier_across_groups": race("y", BUFFERS + "buffer Z { float z[]; };", """
        y[i] = x[i]; //A
        memoryBarrierBuffer(); barrier();
        z[i] = y[i ^ «32|1»u]; //B"""),
    "buffer_within_group": race("y", BUFFERS + "buffer Z { float z[]; };", """
        barrier();
        y[i] = x[i]; //A
        «|memoryBarrierBuffer(); barrier();»
        z[i] = y[i ^ 1u]; //B"""),
    "cleared_by_thread_zero": race("y", COUNTS, """
        «if (i == 0u) y[0] = 0u;|» //A
        if (uint(x[i]) > «0u|y[0]») atomicMax(y[0], uint(x[i])); //B"""),
    "struct_member": race("y", PARTICLES, """
        float other = y[i ^ 1u].«at.y|mass»; //B
        y[i].at = vec3(x[i] + other); //A"""),
    "block_header": race(
        "b.most", "readonly buffer X { float x[]; }; buffer B { float most; float y[]; } b;", """
        b.y[i] = x[i];
        if (l == 0u) b.most = x[«i|0»]; //A"""),
    "array_of_blocks": race("z[1].v", BUFFERS + "buffer Z { float v[]; } z[2];", """
        y[i] = x[i];
        for (int k = 0; k < 2; k++) z[k].v[«i >> k|i»] = x[i]; //A"""),
    "ticket_too_early": race("count", BUFFERS + "shared uint count;", """
        if (l == 0u) count = 7u; //A
        «|barrier();»
        y[i] = atomicMax(count, 1u); //B"""),
    "image_in_place": race("y", IMAGES, """
        vec4 below = imageLoad(«y|x», ivec2(p.x, min(p.y + 1, 7))); //B
        imageStore(y, p, below + 1.0); //A"""),
    "image_halved": race("y", IMAGES, """
        imageStore(y, p / 2, imageLoad(x, p«| / 2»)); //A"""),
    "half_a_tile": early("tile", TILE, """
        if (l < «16|32»u) tile[l] = x[i];
        barrier();
        y[i] = tile[31u - l]; //A"""),
    "halo_forgotten": early("tile", BUFFERS + "shared float tile[33];", """
        tile[l] = x[i]; «|if (l == 0u) tile[32] = 0.0;»
        barrier();
        y[i] = tile[l] + tile[l + 1u]; //A"""),
    "counter_never_cleared": early("count", BUFFERS + "shared uint count;", """
        «|if (l == 0u) atomicExchange(count, 0u);»
        barrier();
        atomicAdd(count, 1u); //A
        y[i] = x[i];"""),
    "member_never_set": early("items", PARTICLES + "shared P items[32];", """
        items[l].at = vec3(x[i]); «|items[l].mass = 1.0;»
        barrier();
        y[i] = items[31u - l]; //A"""),
    "barrier_in_a_branch": missed("""
        y[i] = x[i];
        if («l < 5u|gl_WorkGroupID.x < 2u») { //B
            barrier(); //A
        }"""),
    "early_return": missed("""
        y[i] = x[i];
        if (i >= «100|96»u) return; //B
        barrier(); //A"""),
    "return_deep_in_a_loop": missed("""
        y[i] = x[i];
        for (uint k = 0u; k < l; k++) {
            if (k == «20|40»u) return; //B
        }
        barrier(); //A"""),
    "loop_of_uneven_length": missed("""
        y[i] = x[i];
        for (uint k = l; k < «40|64»u; k += 32u) { //B
            barrier(); //A
        }"""),
    "break_by_some": missed("""
        y[i] = x[i];
        for (int k = 0; k < 4; k++) {
            barrier(); //A
            if (l == 3u) «break|continue»; //B
            if (k == 9) break;
        }"""),
    "barrier_in_a_function": missed("""
        y[i] = x[i];
        if («l % 2u|gl_WorkGroupID.x» == 0u) wait(); //B""",
        "\nvoid wait() { barrier(); } //A"),
    "one_barrier_in_each_branch": missed("""
        y[i] = x[i];
        switch («l / 16u|gl_WorkGroupID.x») { //B
            case 0u: barrier(); break; default: barrier(); //A
        }"""),
}  # fmt: skip
