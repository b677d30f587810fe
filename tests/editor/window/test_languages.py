import pytest

# Each paints its picture's top half in one colour, and the bottom half blue.
SHADERS = {
    "GLSL": """layout(local_size_x = 8, local_size_y = 8) in;
        writeonly uniform image2D picture;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            bool top = 2 * at.y < imageSize(picture).y;
            imageStore(picture, at, top ? vec4(1, 0, 0, 1) : vec4(0, 0, 1, 1));
        }""",
    "Shadertoy": """void mainImage(out vec4 color, in vec2 at) {
            bool top = 2.0 * at.y > iResolution.y;
            color = top ? vec4(0, 9, 0, 0.1) : vec4(0, 0, 1, iTime);
        }""",
    "HLSL": """#pragma kernel Paint
        RWTexture2D<float4> Result;
        [numthreads(8, 8, 1)]
        void Paint(uint3 id : SV_DispatchThreadID) {
            uint width, height;
            Result.GetDimensions(width, height);
            Result[id.xy] = 2 * id.y < height ? float4(1, 1, 0, 1) : float4(0, 0, 1, 1);
        }""",
    "Slang": """RWTexture2D<float4> picture;
        [Differentiable] float square(float x) { return x * x; }
        [shader("compute")] [numthreads(8, 8, 1)]
        void paint(uint2 id: SV_DispatchThreadID) {
            uint width, height;
            picture.GetDimensions(width, height);
            let one = fwd_diff(square)(diffPair(0.5, 1.0)).d;
            picture[id] = float4(2 * id.y < height ? one : 0, 0, 1, 1);
        }""",
}
TOPS = {
    "GLSL": (255, 0, 0),
    "Shadertoy": (0, 255, 0),
    "HLSL": (255, 255, 0),
    "Slang": (255, 0, 255),
}


def test_a_pasted_shader_of_each_language_shows_its_picture(launch):
    pytest.importorskip("slangpy")
    editor = launch({})
    for language, source in SHADERS.items():
        editor.ask(f"dpg.set_clipboard_text({source!r})")
        editor.move((300, 300))
        editor.key("ctrl+v")
        editor.until("'kernel' in snapshot.previews and viewer.answer.data is not None")
        left, top, right, bottom = editor.ask("app.layout.boxes['viewer']")
        upper, lower = (
            (left, top, right, (top + bottom) / 2),
            (left, (top + bottom) / 2, right, bottom),
        )
        assert editor.count(TOPS[language], upper) > 5000, language
        assert editor.count((0, 0, 255), lower) > editor.count((0, 0, 255), upper) + 5000, language
        if language == "Shadertoy":
            editor.until("client.playing and client.pass_number > 2")
        editor.key("Delete")
        editor.until("not state.root.nodes and not snapshot.previews")
