// A Shadertoy shader. It has iTime, iMouse, iChannel0 to iChannel3 and the site's other uniforms.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centre = iMouse.z > 0.0 ? iMouse.xy : 0.5 * iResolution.xy;
    float radius = distance(fragCoord, centre) / iResolution.y;
    float wave = 0.5 + 0.5 * sin(30.0 * radius - 3.0 * iTime);
    fragColor = vec4(mix(vec3(0.05, 0.1, 0.3), vec3(1.0, 0.7, 0.3), wave * exp(-2.0 * radius)), 1.0);
}
