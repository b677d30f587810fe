"""An example of each node, which generate.py runs and puts in nodes.md with its results.

A cell starts with `# %%` and the node's name. Its last statement gives a `Result`, of which the
page shows every output, or those named after a colon. Large arrays are drawn, and small ones
printed. The first cell is the data that the others share.
"""

# %% data
import numpy as np

import kernelwire as kw
from kernelwire import run_node

DATA = kw.load("edges").document.folder / "data"
camera = run_node("image", {}, {"path": DATA / "camera.png"})["out"]
photo = run_node("resize", {"x": camera[40:360, 100:420]}, {"shape": [128, 128]})["out"]
noisy = np.clip(photo + np.random.default_rng(0).normal(0, 0.08, photo.shape), 0, 1)
y, x = np.mgrid[:128, :128]
circles = [(34, 36, 24), (72, 42, 22), (40, 96, 16), (100, 94, 21), (112, 20, 6)]
blobs = np.any([np.hypot(x - a, y - b) < radius for a, b, radius in circles], axis=0)

# %% clock
graph = kw.Graph()
graph.add("output", {"x": graph.add("clock", params={"fps": 10})}, id="seconds")
graph.run(steps=6)

# %% expect
graph = kw.Graph()
graph.add("expect", {"x": [1, 2, 3], "expected": [1, 2, 4]}, id="check")
graph.run()

# %% image: out
run_node("image", {}, {"path": DATA / "coins.png"})

# %% input: out
run_node("input", {"default": [1, 2, 3]}, {"dtype": "float32"})

# %% key
graph = kw.Graph()
graph.add("output", {"x": graph.add("key", params={"name": "w"})}, id="held")
graph.run(live=kw.Live(keys=["w"]))

# %% mouse
graph = kw.Graph()
graph.add("mouse", id="pointer")
graph.add("output", {"x": "pointer.x"}, id="across")
graph.run(live=kw.Live(x=0.25))

# %% output
graph = kw.Graph()
graph.add("input", {"default": 1}, id="last")
doubled = graph.add("math", {"a": "last", "b": 2}, {"op": "multiply"})
graph.add("output", {"x": doubled}, {"feeds": "last"}, id="next")
graph.run(steps=10)

# %% repeat
body = kw.Graph()
body.add("input", id="v")
halved = body.add("math", {"a": "v", "b": 2}, {"op": "divide"})
body.add("output", {"x": halved}, {"feeds": "v"}, id="out")
run_node("repeat", {"v": [8.0, 80.0]}, {"graph": body.to_dict(), "count": 3})

# %% step
graph = kw.Graph()
graph.add("output", {"x": graph.add("step")}, id="number")
graph.run(steps=5)

# %% subgraph
body = kw.Graph()
body.add("input", id="v")
body.add("output", {"x": body.add("reduce", {"x": "v"})}, id="total")
run_node("subgraph", {"v": [1, 2, 3]}, {"graph": body.to_dict()})

# %% video
run_node("video", {}, {"path": DATA / "juggling.mp4"})

# %% distance
run_node("distance", {"x": blobs})

# %% fill_holes
rings = blobs & ~run_node("morphology", {"x": blobs}, {"size": 7})["out"]
run_node("fill_holes", {"x": rings})

# %% label
run_node("label", {"x": blobs})

# %% measure
run_node("measure", {"labels": [[1, 1, 0], [0, 0, 2]], "x": [[4, 6, 0], [0, 0, 9]]})

# %% otsu
run_node("otsu", {"x": [1, 2, 2, 3, 8, 9, 9]})

# %% peaks
run_node("peaks", {"x": [0, 3, 1, 0, 2, 5, 4]})

# %% select_regions
run_node("select_regions", {"labels": [1, 1, 0, 2, 0, 3, 3, 3]}, {"min_area": 2})

# %% watershed
heights = -run_node("distance", {"x": blobs})["out"]
markers = np.zeros(blobs.shape, np.int32)
markers[32:40, 30:38], markers[38:46, 68:76] = 1, 2
run_node("watershed", {"x": heights, "markers": markers, "mask": blobs})

# %% assign
run_node("assign", {"x": [1, 2, 3, 4], "values": 0}, {"index": "1:3"})

# %% cast
run_node("cast", {"x": [-1.5, 2.9, 300.0]}, {"dtype": "uint8"})

# %% concatenate
run_node("concatenate", {"a": [1, 2], "b": [3, 4, 5]})

# %% gather
run_node("gather", {"x": [10, 20, 30], "indices": [2, 0, -1]})

# %% gradient
run_node("gradient", {"x": [0, 1, 4, 9, 16]})

# %% pad
run_node("pad", {"x": [1, 2, 3]}, {"width": 2, "mode": "reflect"})

# %% reshape
run_node("reshape", {"x": [1, 2, 3, 4, 5, 6]}, {"shape": [2, -1]})

# %% roll
run_node("roll", {"x": [1, 2, 3, 4]}, {"shift": 1})

# %% scatter
run_node("scatter", {"x": [0, 0, 0], "indices": [2, 0, 2], "values": [1, 5, 3]}, {"op": "add"})

# %% slice
run_node("slice", {"x": [[1, 2, 3], [4, 5, 6]]}, {"index": ":, ::2"})

# %% stack
run_node("stack", {"a": [1, 2], "b": [3, 4]}, {"axis": -1})

# %% transpose
run_node("transpose", {"x": [[1, 2, 3], [4, 5, 6]]})

# %% arange
run_node("arange", {}, {"start": 2, "stop": 11, "step": 3})

# %% constant
run_node("constant", {}, {"value": [1, 2, "inf"]})

# %% coordinates: x y
run_node("coordinates", {}, {"shape": [2, 3]})

# %% fill
run_node("fill", {}, {"shape": [2, 3], "value": 7})

# %% random
run_node("random", {}, {"shape": [4], "seed": 1})

# %% shape
run_node("shape", {"x": [[1, 2, 3], [4, 5, 6]]})

# %% expression
run_node("expression", {"v": [1, 4, 9], "t": 2}, {"expression": "sqrt(v) if v > t else 0"})

# %% math
run_node("math", {"a": [[1], [2]], "b": [10, 20, 30]}, {"op": "multiply"})

# %% stencil
run_node("stencil", {"u": photo}, {"expression": "0.5 + u[1, 1] - u[-1, -1]"})

# %% bilateral
run_node("bilateral", {"x": noisy}, {"sigma_color": 0.2, "sigma_spatial": 2})

# %% box
run_node("box", {"x": photo}, {"size": [1, 15]})

# %% convolve
run_node("convolve", {"x": [0, 0, 1, 0, 0], "weights": [1, 2, 3]})

# %% gaussian
run_node("gaussian", {"x": photo}, {"sigma": 3})

# %% median
specks = np.where(np.random.default_rng(0).random(photo.shape) < 0.1, 1, photo)
run_node("median", {"x": specks}, {"size": 3})

# %% morphology
run_node("morphology", {"x": blobs}, {"op": "erode", "size": 17, "window": "disk"})

# %% sobel
run_node("sobel", {"x": photo})

# %% contour
run_node("contour", {"x": photo}, {"level": 0.3})

# %% isosurface
k, j, i = np.mgrid[-8:9, -8:9, -8:9]
run_node("isosurface", {"x": -np.hypot(np.hypot(i, j) - 5, k)}, {"level": -2.2})

# %% splat
points = np.random.default_rng(0).normal(size=(20_000, 2))
run_node("splat", {"points": points}, {"shape": [32, 32], "range": [-3, 3]})

# %% kernel
source = """layout(local_size_x = 4) in;
buffer X { uint x[]; };
void main() { x[gl_GlobalInvocationID.x] *= gl_LocalInvocationID.x; }"""
run_node("kernel", {"x": [5, 5, 5, 5, 7, 7, 7, 7]}, {"source": source})

# %% blend
run_node("blend", {"base": photo, "layer": [1.0, 0.6, 0.1], "mask": blobs}, {"mode": "multiply"})

# %% color
run_node("color", {"x": [[[1.0, 0.0, 0.0], [0.0, 0.5, 0.5]]]}, {"to": "hsv"})

# %% colormap
run_node("colormap", {"x": photo}, {"name": "magma"})

# %% curve
run_node("curve", {"x": photo}, {"points": [[0, 0], [0.15, 0.5], [1, 1]]})

# %% equalize
run_node("equalize", {"x": photo}, {"tiles": 4, "clip_limit": 0.03})

# %% noise
run_node("noise", {}, {"shape": [128, 128], "scale": 4})

# %% ramp
run_node("ramp", {"x": photo}, {"stops": [[0, 0, 0, 0.3], [0.5, 0.9, 0.3, 0.2], [1, 1, 1, 0.7]]})

# %% resize
run_node("resize", {"x": photo}, {"shape": [24, 24], "filter": "area"})

# %% tonemap
run_node("tonemap", {"x": [[0.0, 1.0, 3.0, 99.0]]}, {"method": "reinhard", "srgb": False})

# %% compact
run_node("compact", {"x": [5, 6, 7, 8], "mask": [True, False, False, True]})

# %% emit
run_node("emit", {"x": [5, 6, 7], "counts": [2, 0, 3]})

# %% histogram
run_node("histogram", {"x": [0, 1, 1, 5, 6]}, {"bins": 3, "range": [0, 6]})

# %% reduce: out
run_node("reduce", {"x": [[1, 2, 3], [4, 5, 6]]}, {"op": "mean", "axis": 1})

# %% scan
run_node("scan", {"x": [1, 2, 3, 4]})

# %% sort
run_node("sort", {"x": [3, 1, 2], "values": [30, 10, 20]})

# %% dequeue
graph = kw.Graph()
graph.add("enqueue", {"queue": graph.add("queue"), "values": [4, 5]}, {"method": "ordered"}, id="q")
graph.add("dequeue", {"queue": "q"}, {"count": 3}, id="pop")
graph.add("output", {"x": "pop.values"}, id="popped")
graph.run()

# %% enqueue
graph = kw.Graph()
inputs = {"queue": graph.add("queue"), "mask": [False, True, True, False, True]}
graph.add("enqueue", inputs, {"method": "ordered"}, id="q")
graph.add("output", {"x": graph.add("queue_items", {"queue": "q"})}, id="items")
graph.run()

# %% queue
graph = kw.Graph()
graph.add("queue", params={"capacity": 2}, id="empty")
graph.add("enqueue", {"queue": "empty", "values": [4, 5, 6]}, {"method": "ordered"}, id="q")
graph.add("output", {"x": graph.add("queue_items", {"queue": "q"})}, id="items")
graph.run()

# %% queue_items
graph = kw.Graph()
graph.add("enqueue", {"queue": graph.add("queue"), "values": [4, 5, 6]}, id="q")
graph.add("queue_items", {"queue": "q"}, id="items")
graph.add("output", {"x": "items.count"}, id="waiting")
graph.run()

# %% fft
run_node("fft", {"x": [1, 2, 1, 0]})

# %% matmul
run_node("matmul", {"a": [[1, 2], [3, 4]], "b": [10, 1]})

# %% field
table = run_node("record", {"mass": [1, 2], "speed": [30, 40]})["out"]
run_node("field", {"x": table}, {"name": "speed"})

# %% record
run_node("record", {"mass": [1, 2], "speed": [30, 40]})

# %% sample
run_node("sample", {"x": photo, "coordinates": [y, x + 4 * np.sin(y / 6)]}, {"mode": "reflect"})

# %% transform
run_node("transform", {"x": photo, "matrix": [[1.2, 0.4], [0, 1.2]]}, {"offset": [-38, -12]})

# %% library:back_projection
sinogram = run_node("subgraph", {"x": np.pad(blobs, 26)}, {"graph": "library:radon"})["out"]
run_node("subgraph", {"sinogram": sinogram}, {"graph": "library:back_projection"})

# %% library:bloom
lamps = np.dstack([(x % 40 == 24) & (y % 40 == 24)] * 3) * [200.0, 90.0, 30.0]
run_node("subgraph", {"x": lamps}, {"graph": "library:bloom"})

# %% library:difference_of_gaussians
run_node("subgraph", {"x": photo}, {"graph": "library:difference_of_gaussians"})

# %% library:optical_flow
moved = run_node("sample", {"x": photo, "coordinates": [y, x + 2 * np.sin(y / 12)]})["out"]
run_node("subgraph", {"fixed": photo, "moving": moved}, {"graph": "library:optical_flow"})

# %% library:radon
padded = np.pad(blobs, 26)
run_node("subgraph", {"x": padded}, {"graph": "library:radon"})

# %% library:register
moved = np.roll(photo, (12, -20), axis=(0, 1))
run_node("subgraph", {"fixed": photo, "moving": moved}, {"graph": "library:register"})

# %% library:richardson_lucy
psf = np.ones((7, 7)) / 49
blurred = run_node("convolve", {"x": np.pad(photo, 8), "weights": psf})["out"]
run_node("subgraph", {"x": blurred, "psf": psf}, {"graph": "library:richardson_lucy"})

# %% library:rotate_scale
run_node("subgraph", {"x": photo, "angle": 30, "scale": 0.8}, {"graph": "library:rotate_scale"})

# %% library:sharpen
run_node("subgraph", {"x": photo, "amount": 2}, {"graph": "library:sharpen"})

# %% library:spectrogram: out
chirp = np.sin(np.arange(4096) ** 2 / 3000)
run_node("subgraph", {"x": chirp, "size": 64, "hop": 64}, {"graph": "library:spectrogram"})

# %% library:split_touching
run_node("subgraph", {"mask": blobs}, {"graph": "library:split_touching"})

# %% library:vignette
run_node("subgraph", {"x": photo, "amount": 1}, {"graph": "library:vignette"})
