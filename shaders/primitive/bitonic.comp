// Bitonic sort of the lines in a tile, in registers.
//
// Each line counts as padded to a power of two. A merge starts by comparing one half with the other
// reversed, so every comparison puts the lesser item first. The padding then never moves, and needs
// no memory.
//
// A step of the network compares the slots that differ in one bit. A thread holds the slots that
// differ in BITS neighbouring bits, from `shift` up, and so takes that many steps by itself. Then
// the group deals its items out anew through shared memory, for the next bits.
{% include "primitive/sort_items.glsl" %}
{% set held = range(2 ** bits) %}
{% set tile_bits = (geometry.group_threads * 2 ** bits).bit_length() - 1 %}
{% set parts = [""] if words == 1 else [".x", ".y", ".z"][:words] %}

#define BITS {{ bits }}
#define TILE_BITS {{ tile_bits }}
// The shift at which items are loaded and stored. On a GPU, neighbouring threads take neighbours.
#define HOME {{ 0 if limits.software else "(TILE_BITS - BITS)" }}

shared uint slots[{{ 2 ** tile_bits }}];

ITEM item{{ held | join(", item") }};
int shift = HOME;
// The low bits that are turned over in the slots of the upper half of this thread's items.
uint reversed = 0u;

// This thread's lowest slot.
uint first_slot(int shift) {
    uint low = kw_local & (1u << shift) - 1u;
    return (kw_local - low) << BITS | low;
}

// Where a slot lies in shared memory. For any shift, 32 neighbouring threads meet 32 banks.
uint banked(uint slot) {
    return slot ^ (slot >> BITS & 31u);
}

{% macro find_places(name) %}
    uint {{ name }}0 = banked(first_slot(shift));
{% for bit in range(bits) %}
    uint {{ name }}_bit{{ bit }} = banked({{ 2 ** bit }}u << shift{{ " | reversed" if loop.last }});
{% for k in range(2 ** bit) %}
    uint {{ name }}{{ 2 ** bit + k }} = {{ name }}{{ k }} ^ {{ name }}_bit{{ bit }};
{% endfor %}
{% endfor %}
{% endmacro %}
// A thread writes the slots that it read last, so no barrier need come first.
void deal(int new_shift, uint new_reversed) {
    if (new_shift == shift && new_reversed == reversed) return;
{{ find_places("from") }}
    shift = new_shift;
    reversed = new_reversed;
{{ find_places("to") }}
{% for part in parts %}
{% if not loop.first %}
    barrier();
{% endif %}
{% for k in held %}
    slots[from{{ k }}] = item{{ k }}{{ part }};
{% endfor %}
    barrier();
{% for k in held %}
    item{{ k }}{{ part }} = slots[to{{ k }}];
{% endfor %}
{% endfor %}
}

// The steps for the lowest `count` of this thread's bits. The first of them may open a merge.
void take_steps(int count, bool opens) {
{% for bit in range(bits) | reverse %}
    if (opens && count == {{ bit + 1 }}) {
{% for k in held if k // 2 ** bit % 2 == 0 %}
        put_in_order(item{{ k }}, item{{ k + 2 ** (bit + 1) - 1 - 2 * (k % 2 ** bit) }});
{% endfor %}
    } else if (count > {{ bit }}) {
{% for k in held if k // 2 ** bit % 2 == 0 %}
        put_in_order(item{{ k }}, item{{ k + 2 ** bit }});
{% endfor %}
    }
{% endfor %}
}

// Where this thread's item k lies in memory: its line's start and its index. False for padding.
bool locate(int k, out int line_start, out int index) {
    uint slot = (kw_group << TILE_BITS) + first_slot(HOME) + uint(k << HOME), line = slot >> line_bits;
    line_start = int(line) * line_length;
    index = int(slot - (line << line_bits));
    return line < uint(lines) && index < line_length;
}

ITEM loaded(int k) {
    int line_start, index;
    bool present = locate(k, line_start, index);
    int at = present ? line_start + index : 0;
    KEY key = key_of(load_x(at), uint(index));
    ITEM item = {{ "ITEM(%s, key)" % ("load_earlier(at)" if resumed else "at") if ordered else "key" }};
    return present ? item : ITEM(0xffffffffu);
}

void store(int k, ITEM item) {
    int line_start, index;
    if (!locate(k, line_start, index)) return;
    KEY key = item{{ (".yz" if words == 3 else ".y") if ordered }};
    store_sorted(line_start + index, value_of(key, line_start));
{% if ordered %}
    store_order(line_start + index, int(item.x));
{% endif %}
}

void main() {
    if (kw_group >= uint(tiles)) return;
{% for k in held %}
    item{{ k }} = loaded({{ k }});
{% endfor %}
    // Each merge makes sorted runs of 2^merge slots.
    for (int merge = first_merge; merge <= last_merge; merge++) {
        for (int top = min(merge, TILE_BITS); top > 0; top -= BITS) {
            int bottom = max(top - BITS, 0);
            deal(bottom, top == merge ? (1u << bottom) - 1u : 0u);
{% if sparse %}
            // A thread whose lowest slot is padding holds nothing else.
            uint index = (kw_group << TILE_BITS) + first_slot(shift) & (1u << line_bits) - 1u;
            if (index < uint(line_length)) take_steps(top - bottom, top == merge);
{% else %}
            take_steps(top - bottom, top == merge);
{% endif %}
        }
    }
    deal(HOME, 0u);
{% for k in held %}
    store({{ k }}, item{{ k }});
{% endfor %}
}
