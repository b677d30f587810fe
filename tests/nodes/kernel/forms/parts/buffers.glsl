#ifndef BUFFERS
#define BUFFERS
#include "twice.glsl"
#define INDEX gl_GlobalInvocationID.x
buffer X { float x[]; };
buffer Y { float y[]; };
#endif
