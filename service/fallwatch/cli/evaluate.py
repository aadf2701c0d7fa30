"""`fallwatch evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fallwatch.cli import options
from fallwatch.cli.options import Method
from fallwatch.errors import FallwatchError

if TYPE_CHECKING:
    from fallwatch.training.evaluation.summary import Evaluation


def evaluate(
    manifest: options.Manifest,
    model: options.ModelFile = None,
    method: Annotated[Method | None, typer.Option(help="Cross-validate it, leaving out one site at a time.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, not the table.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report with charts.")] = None,
    alarms: options.Alarms = None,
    threshold: options.Threshold = None,
    variations: options.Variations = None,
    drawn: options.Drawn = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cache: options.Cache = options.DEFAULT_CACHE,
) -> None:
    """Score a model on clips that it was not trained on, or cross-validate a method."""
    from fallwatch.classifiers.model import load_model
    from fallwatch.training.evaluation import summary
    from fallwatch.training.evaluation.report import html
    from fallwatch.training.manifest import read_manifest
    from fallwatch.training.recipe import Recipe
    from fallwatch.training.site_alarms import read_alarms, score_alarms

    chosen = options.given(threshold=threshold, variations=variations, drawn=drawn)
    if model and method:
        raise FallwatchError("give --model or --method, not both")
    if chosen and not method:
        raise FallwatchError(f"--{next(iter(chosen))} needs --method")
    if alarms and method:
        raise FallwatchError("--alarms scores a model, so it does not go with --method")
    clips, own = read_manifest(manifest), None
    if report:
        options.check_output(report, manifest, model, alarms)
    if method:
        recipe = Recipe.model_validate({"parameters": options.parameters_of(method), "seed": seed, **chosen})
        title, models = f"Method {method}, leave-one-site-out", summary.held_out_models(clips, recipe, cache, jobs)
    else:
        loaded = load_model(model)
        title, models = f"Model {loaded.name}", {clip.site: loaded for clip in clips}
        own = score_alarms(read_alarms(alarms, loaded.header.parameters), loaded) if alarms else None
    result = summary.evaluate(title, clips, models, jobs)
    if as_json:
        print(json.dumps(asdict(result) | {"site_alarms": own and asdict(own)}))
    else:
        _print_table(result)
        if own:
            true, false = f"{own.true_kept} of {own.true_alarms}", f"{own.false_kept} of {own.false_alarms}"
            print(f"Of the site's own alarms, it would raise {true} true ones and {false} false ones again.")
    if report:
        report.write_text(html(result), encoding="utf-8")


def _print_table(result: "Evaluation") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from fallwatch.training.evaluation.report import COLUMNS, LEGEND, rows

    table = Table("", *(Column(name, justify="right") for name in COLUMNS), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows(result):
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False, width=130)
    console.print(f"{result.title}, threshold {result.threshold:g}", table, LEGEND, sep="\n")
    for mistake in result.mistakes:
        console.print(f"{mistake.kind}: {mistake.file}")
