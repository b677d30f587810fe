// The library, for a built-in kernel: the generator has declared `queue` already.
#define KW_NO_QUEUE_PORT
#include "lib/queue.glsl"
