#version 430
// Writes its number where the host can see it, which proves that the GPU still runs launches.
layout(local_size_x = 1) in;
layout(location = 0) uniform uint number;
layout(std430, binding = 2) writeonly buffer Receipts { uint receipts[]; };

void main() {
    receipts[number % uint(receipts.length())] = number;
}
