#version 430
// Work that takes as long as there are groups, for editor_live.py.
layout(local_size_x = 64) in;
buffer Y { float y[]; };

void main() {
    float angle = y[0];
    for (int turn = 0; turn < 10000; turn++) angle = sin(angle + 1.0);
    y[0] = angle;
}
