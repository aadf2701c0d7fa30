"""`/metrics`. Workers' figures come from their heartbeats, so one address has them all."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, product

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from fallwatch.alarms.alarm import ALARM_TYPES
from fallwatch.alarms.coverage import Sighting, camera_health
from fallwatch.api.access import ADMINISTRATORS
from fallwatch.api.site import TheSite
from fallwatch.config import Config
from fallwatch.events import utc_now
from fallwatch.heartbeat import FRAME_TIME_BOUNDS_S, CameraStatus
from fallwatch.store import alarms, models, outbox, webhooks, workers

router = APIRouter(dependencies=[ADMINISTRATORS])


@dataclass
class _Snapshot(Collector):
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


@router.get("/metrics")
def read_metrics(site: TheSite) -> Response:
    with site.database.reading() as connection:
        sightings, now = workers.sightings(connection), utc_now()
        metrics = [
            *_of_cameras(site.config, sightings, now),
            *_of_workers(site.config, sightings, now),
            *_of_the_store(site.config, connection),
            *site.registry.collect(),
        ]
    return Response(generate_latest(_Snapshot(metrics)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _of_cameras(config: Config, sightings: Mapping[str, Sighting], now: datetime) -> Iterable[Metric]:
    by = ["camera"]
    up = GaugeMetricFamily("fallwatch_camera_up", "1 while the camera's pictures are being analysed.", labels=by)
    frames = CounterMetricFamily("fallwatch_frames", "Frames analysed.", labels=by)
    dropped = CounterMetricFamily("fallwatch_frames_dropped", "Frames decoded but not analysed.", labels=by)
    failures = CounterMetricFamily("fallwatch_camera_failures", "Connections that failed or broke.", labels=by)
    times = HistogramMetricFamily("fallwatch_frame_seconds", "Time to analyse a frame.", labels=by)
    bounds = [*map(str, FRAME_TIME_BOUNDS_S), "+Inf"]
    for camera, worker in config.camera_workers.items():
        sighting = sightings.get(worker)
        up.add_metric([camera], camera_health(camera, worker, sighting, now).status is not CameraStatus.OFFLINE)
        if sighting and (report := sighting.heartbeat.cameras.get(camera)):
            frames.add_metric([camera], sum(report.frames_by_time))
            dropped.add_metric([camera], report.dropped_frames)
            failures.add_metric([camera], report.connection_failures)
            buckets = list(zip(bounds, accumulate(report.frames_by_time), strict=True))
            times.add_metric([camera], buckets, report.analysis_s)
    return up, frames, dropped, failures, times


def _of_workers(config: Config, sightings: Mapping[str, Sighting], now: datetime) -> Iterable[Metric]:
    by = ["worker"]
    up = GaugeMetricFamily("fallwatch_worker_up", "1 while the worker reports.", labels=by)
    started = GaugeMetricFamily("fallwatch_worker_start_time_seconds", "When it started, in Unix time.", labels=by)
    cpu = CounterMetricFamily("fallwatch_worker_cpu_seconds", "Processor time, decoding included.", labels=by)
    spooled = GaugeMetricFamily("fallwatch_worker_spooled_events", "Events that it has yet to hand over.", labels=by)
    model = GaugeMetricFamily("fallwatch_worker_model_info", "The model that it runs.", labels=[*by, "model"])
    for worker in sorted({*config.local_workers, *config.camera_workers.values()}):
        sighting = sightings.get(worker)
        up.add_metric([worker], bool(sighting and sighting.is_fresh(now)))
        if sighting:
            started.add_metric([worker], sighting.heartbeat.started_at_s)
            cpu.add_metric([worker], sighting.heartbeat.cpu_s)
            spooled.add_metric([worker], sighting.heartbeat.spooled_events)
            if sighting.heartbeat.model:
                model.add_metric([worker, sighting.heartbeat.model], 1)
    return up, started, cpu, spooled, model


def _of_the_store(config: Config, connection: Connection) -> Iterator[Metric]:
    raised = CounterMetricFamily("fallwatch_alarms", "Alarms raised.", labels=["camera", "type"])
    # A series that began at 1 would hide a room's first alarm from increase().
    none_yet: dict[tuple[str, str], int] = dict.fromkeys(product(config.cameras, map(str, ALARM_TYPES)), 0)
    for labels, count in (none_yet | alarms.counts(connection)).items():
        raised.add_metric(labels, count)
    yield raised

    waiting = GaugeMetricFamily("fallwatch_deliveries_pending", "Deliveries in the outbox.", labels=["webhook"])
    pending = outbox.pending_counts(connection)
    for webhook in webhooks.every(connection):
        waiting.add_metric([webhook.id], pending.get(webhook.id, 0))
    yield waiting

    active = GaugeMetricFamily("fallwatch_model_info", "The active model.", labels=["task", "model", "name", "method"])
    for model in models.every(connection):
        if model.active:
            active.add_metric([model.task, model.id, model.name, model.method], 1)
    yield active
