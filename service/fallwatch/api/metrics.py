"""`/metrics`. Workers' figures come from their heartbeats, so one address has them all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from fallwatch.alarms.alarm import ALARM_TYPES
from fallwatch.alarms.clock import Now
from fallwatch.alarms.coverage import Sighting
from fallwatch.alarms.room import Mode
from fallwatch.api.access import MONITORS
from fallwatch.api.site import TheSite
from fallwatch.care.board import health_of, ward_views
from fallwatch.heartbeat import FRAME_TIME_BOUNDS_S, CameraStatus
from fallwatch.store import alarms, cameras, channels, clock, evidence, models, outbox, workers
from fallwatch.store.cameras import Camera

router = APIRouter(dependencies=[MONITORS])


@dataclass
class _Snapshot(Collector):
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


@router.get("/metrics")
def read_metrics(site: TheSite) -> Response:
    with site.database.reading() as connection:
        every, sightings, now = cameras.every(connection), workers.sightings(connection), clock.now(connection)
        metrics = [
            *_of_cameras(every, sightings, now),
            *_of_workers({*site.local_workers, *(camera.worker for camera in every)}, sightings, now),
            *_of_the_store(every, connection),
            _of_wards(connection, bool(site.stations), now),
            *site.registry.collect(),
        ]
    return Response(generate_latest(_Snapshot(metrics)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _of_cameras(every: Sequence[Camera], sightings: Mapping[str, Sighting], now: Now) -> Iterable[Metric]:
    by = ["camera"]
    up = GaugeMetricFamily("fallwatch_camera_up", "1 while the camera's pictures are being analysed.", labels=by)
    frames = CounterMetricFamily("fallwatch_frames", "Frames analysed.", labels=by)
    dropped = CounterMetricFamily("fallwatch_frames_dropped", "Frames decoded but not analysed.", labels=by)
    failures = CounterMetricFamily("fallwatch_camera_failures", "Connections that failed or broke.", labels=by)
    times = HistogramMetricFamily("fallwatch_frame_seconds", "Time to analyse a frame.", labels=by)
    bounds = [*map(str, FRAME_TIME_BOUNDS_S), "+Inf"]
    for each in (each for each in every if each.room.mode is not Mode.OFF):
        camera, sighting = each.id, sightings.get(each.worker)
        up.add_metric([camera], health_of(each, sightings, now).status is not CameraStatus.OFFLINE)
        if sighting and (report := sighting.heartbeat.cameras.get(camera)):
            frames.add_metric([camera], sum(report.frames_by_time))
            dropped.add_metric([camera], report.dropped_frames)
            failures.add_metric([camera], report.connection_failures)
            buckets = list(zip(bounds, accumulate(report.frames_by_time), strict=True))
            times.add_metric([camera], buckets, report.analysis_s)
    return up, frames, dropped, failures, times


def _of_workers(names: set[str], sightings: Mapping[str, Sighting], now: Now) -> Iterable[Metric]:
    by = ["worker"]
    up = GaugeMetricFamily("fallwatch_worker_up", "1 while the worker reports.", labels=by)
    started = GaugeMetricFamily("fallwatch_worker_start_time_seconds", "When it started, in Unix time.", labels=by)
    cpu = CounterMetricFamily("fallwatch_worker_cpu_seconds", "Processor time, decoding included.", labels=by)
    spooled = GaugeMetricFamily("fallwatch_worker_spooled_events", "Events that it has yet to hand over.", labels=by)
    model = GaugeMetricFamily("fallwatch_worker_model_info", "The model that it runs.", labels=[*by, "model"])
    for worker in sorted(names):
        sighting = sightings.get(worker)
        up.add_metric([worker], bool(sighting and sighting.is_fresh(now.at)))
        if sighting:
            started.add_metric([worker], sighting.heartbeat.started_at_s)
            cpu.add_metric([worker], sighting.heartbeat.cpu_s)
            spooled.add_metric([worker], sighting.heartbeat.spooled_events)
            if sighting.heartbeat.model:
                model.add_metric([worker, sighting.heartbeat.model], 1)
    return up, started, cpu, spooled, model


def _of_wards(connection: Connection, has_station: bool, now: Now) -> Metric:
    protected = GaugeMetricFamily("fallwatch_ward_protected", "1 while its alarms reach someone.", labels=["ward"])
    for ward in ward_views(connection, has_station, now):
        protected.add_metric([ward.name], ward.protected)
    return protected


def _of_the_store(every: Sequence[Camera], connection: Connection) -> Iterator[Metric]:
    raised = CounterMetricFamily("fallwatch_alarms", "Alarms raised.", labels=["camera", "type"])
    # A series that began at 1 would hide a room's first alarm from increase().
    none_yet: dict[tuple[str, str], int] = dict.fromkeys(product((each.id for each in every), map(str, ALARM_TYPES)), 0)
    for labels, count in (none_yet | alarms.counts(connection)).items():
        raised.add_metric(labels, count)
    yield raised

    waiting = GaugeMetricFamily("fallwatch_deliveries_pending", "Deliveries in the outbox.", labels=["channel"])
    pending = outbox.pending_counts(connection)
    for channel in channels.every(connection):
        waiting.add_metric([channel.id], pending.get(channel.id, 0))
    yield waiting

    yield GaugeMetricFamily(
        "fallwatch_evidence_bytes", "Stills and clips that are kept.", evidence.total_bytes(connection)
    )

    active = GaugeMetricFamily("fallwatch_model_info", "The active model.", labels=["task", "model", "name", "method"])
    for model in models.every(connection):
        if model.active:
            active.add_metric([model.task, model.id, model.name, model.method], 1)
    yield active
