// The gradient of each sample's squared error. Change `model`, and the gradient follows.

StructuredBuffer<float> times;
StructuredBuffer<float> measured;
RWStructuredBuffer<float4> gradients;
RWStructuredBuffer<float> curve;

// Amplitude, decay, angular frequency and phase.
uniform float4 guess;

[Differentiable]
float model(float4 p, no_diff float t) {
    return p.x * exp(-p.y * t) * cos(p.z * t + p.w);
}

[Differentiable]
float loss(float4 p, no_diff float t, no_diff float wanted) {
    float error = model(p, t) - wanted;
    return error * error;
}

[numthreads(64, 1, 1)]
void differentiate(uint3 id: SV_DispatchThreadID) {
    uint i = id.x;
    if (i >= times.getCount()) return;
    var p = diffPair(guess);
    bwd_diff(loss)(p, times[i], measured[i], 1.0);
    gradients[i] = p.d;
    curve[i] = model(guess, times[i]);
}
