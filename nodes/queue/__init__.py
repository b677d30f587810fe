"""Work queues, whose lengths stay on the GPU. shaders/lib/queue.glsl has the operations."""
