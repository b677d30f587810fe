#[compute]
#version 450
#VERSION_DEFINES
layout(local_size_x = 2, local_size_y = 1, local_size_z = 1) in;
layout(set = 0, binding = 0, std430) restrict buffer MyData { float data[]; } values;

void main() {
    values.data[gl_GlobalInvocationID.x] *= 2.0;
}
