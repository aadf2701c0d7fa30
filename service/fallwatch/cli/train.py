"""`fallwatch train`"""

from typing import Annotated

import typer

from fallwatch.cli import options
from fallwatch.cli.options import Method


def train(
    manifest: options.Manifest,
    out: options.Out,
    method: Annotated[Method, typer.Option(help="mpm is the published method.")] = Method.FALL,
    alarms: options.Alarms = None,
    name: options.Name = None,
    credit: Annotated[str, typer.Option(help="The clips' authors and licence, kept in the model.")] = "",
    threshold: options.Threshold = None,
    variations: options.Variations = None,
    drawn: options.Drawn = None,
    bundle_frames: options.BundleFrames = None,
    bins: options.Bins = None,
    rows: options.Rows = None,
    columns: options.Columns = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cache: options.Cache = options.DEFAULT_CACHE,
) -> None:
    """Train a model on labelled clips."""
    from fallwatch.training.examples.extraction import extract
    from fallwatch.training.fitting import fit, header_for
    from fallwatch.training.manifest import read_manifest
    from fallwatch.training.recipe import Recipe
    from fallwatch.training.site_alarms import as_examples, read_alarms

    parameters = options.parameters_of(method, bundle_frames=bundle_frames, bins=bins, rows=rows, columns=columns)
    recipe = Recipe.model_validate(
        options.given(parameters=parameters, seed=seed, variations=variations, drawn=drawn, threshold=threshold)
    )
    header, clips = header_for(recipe, name or out.stem, credit), read_manifest(manifest)
    options.check_output(out, manifest, alarms, *(clip.path for clip in clips))
    own = [as_examples(read_alarms(alarms, parameters))] if alarms else []
    examples = extract(clips, recipe, cache, jobs) + own
    out.write_bytes(fit(examples, header, seed, jobs).to_bytes())
    print(f"{out}: method {method}, threshold {header.threshold:g}, {sum(len(e.truth) for e in examples)} examples")
