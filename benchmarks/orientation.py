"""How well the way up is told in real rooms: python -m benchmarks.orientation MANIFEST... [--every N]

The check scores all four turns of a view, so it is as right or as wrong whichever way the camera hangs.
"""

from collections import Counter, defaultdict
from pathlib import Path

import typer

from fallwatch.config.camera import Rotation
from fallwatch.detection.detector import observer_for
from fallwatch.detection.models.methods import FallParameters
from fallwatch.detection.orientation import needed_rotation, view_of
from fallwatch.training.manifest import read_manifest
from fallwatch.worker.health.orientation import where_someone_moves

VERDICTS = ("right", "unsure", "wrong")


def verdict(view):
    return {Rotation.NONE: "right", None: "unsure"}.get(needed_rotation(view), "wrong")


def main(manifests: list[Path], every: int = 4):
    rooms, people = defaultdict(Counter), defaultdict(Counter)
    for clip in [clip for manifest in manifests for clip in read_manifest(manifest)][::every]:
        observer = observer_for(FallParameters())
        for frame in clip.frames():
            found = [where_someone_moves(bundle) for bundle in observer.feed(frame) if frame.time_s > 1.5]
            if found and found[0]:
                rooms[clip.site][verdict(view_of(frame))] += 1
                people[clip.site][verdict(view_of(frame, found[0]))] += 1
                break
    print("| Site | The whole room: right, unsure, wrong | Someone who moves |\n|---|---|---|")
    for site in rooms:
        cells = (", ".join(str(counts[site][each]) for each in VERDICTS) for counts in (rooms, people))
        print(f"| {site} | {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
