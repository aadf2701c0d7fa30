"""The MPM kernel against plain NumPy, and each method's time per frame: python -m benchmarks.kernel CLIP"""

import subprocess
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import typer

from benchmarks import reference
from fallwatch.capture.decoding import read_file
from fallwatch.classifiers.model import load_model
from fallwatch.detection.detector import Detector, warm_up
from fallwatch.tuning import Tuning
from fallwatch.vision import mpm


def cpu_ms(work, count):
    """For each of `count` items, in the best of five runs."""
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1000 * min(times) / count


def kernel_ms(module, bundles):
    return cpu_ms(
        lambda: [module.strip_histograms(module.motion_projection(b), 10, 15, 10) for b in bundles], len(bundles)
    )


def detect(video, model):
    detector = Detector(model, Tuning())
    return [detector.feed(frame) for frame in read_file(video)]


def main(clip: Path, model: Path | None = None):
    cv2.setNumThreads(0)
    frames = [frame.rgb((320, 240)) for frame in islice(read_file(clip), 0, 600, 2)]
    bundles = [frames[start : start + 5] for start in range(0, len(frames) - 4, 5)]
    plain, tuned = kernel_ms(reference, bundles), kernel_ms(mpm, bundles)
    print(f"A 320x240 bundle: NumPy {plain:.2f} ms, tuned {tuned:.2f} ms, {plain / tuned:.0f} times quicker")

    loaded = load_model(model)
    warm_up(loaded)
    with TemporaryDirectory() as folder:
        video = Path(folder) / "clip.mp4"
        encoding = ["-preset", "veryfast", "-bf", "0", "-g", "30", "-b:v", "512k"]
        filters = "fps=15,scale=640:480,noise=alls=3:allf=t"
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, "-vf", filters, *encoding, video], check=True)
        count = sum(1 for _ in read_file(video))
        decoding, whole = cpu_ms(lambda: list(read_file(video)), count), cpu_ms(lambda: detect(video, loaded), count)
    print(f"A 640x480 frame, method {loaded.method}: {whole:.2f} ms, of which decoding {decoding:.2f} ms")


if __name__ == "__main__":
    typer.run(main)
