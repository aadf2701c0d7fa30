"""A trial as the installer, a carer and the manager go through it."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.service import event
from tests.support.waiting import wait_for


def on_trial(service, room):
    service.api.put(f"/cameras/{room}/mode", json={"mode": "trial"}).raise_for_status()
    wait_for(lambda: service.get("/performance", camera=room)["total"]["watched_hours"])
    return room


def test_a_carer_records_a_missed_fall_in_two_taps_or_with_its_time(service, screen_of, add_watched_room):
    room = add_watched_room("Room 71")
    screen = screen_of("Cleo", viewport=PHONE)
    screen.main.get_by_role("link", name="Room 71").click()
    screen.press("Record a missed fall")
    screen.sees("Missed, and recorded by staff")
    expect(screen.calls).to_be_empty()
    screen.press("Point out the moment")
    screen.sees("is too old for this")

    (first,) = service.items("/alarms", camera=room)
    earlier = datetime.fromisoformat(first["raised_at"]) - timedelta(hours=3)
    screen.open(f"/rooms/{room}")
    screen.main.get_by_text("Add a time or a note").click()
    screen.fill({"When she or he fell": f"{earlier:%H:%M}", "Note (optional)": "By the window"})
    screen.press("Record a missed fall")
    screen.sees("By the window")
    assert service.items("/alarms", camera=room)[1]["raised_at"].startswith(f"{earlier:%Y-%m-%dT%H:%M}")
    expect(screen.button("Point out the moment")).to_have_count(0)


def test_staged_falls_are_kept_apart_and_a_missed_one_calls_for_a_change(service, screen_of, add_watched_room):
    room = on_trial(service, add_watched_room("Room 72"))
    screen = screen_of("Ada", f"/setup/cameras/{room}/staged")
    screen.main.locator(".card", has_text="Beside the bed").get_by_role("button", name="Start").click()
    screen.follow("Insights")
    screen.sees("A staged fall is under way.")
    screen.press("Stay")
    screen.press("I am up again")
    screen.sees("Missed")
    # A real fall comes seconds after Start. This one could come sooner than the request takes.
    screen.page.route("**/staged-falls", lambda it: it.continue_(post_data=it.request.post_data_json | {"took_s": 60}))
    screen.button("Start").first.click()
    service.fall(room)
    screen.press("I am up again")
    screen.sees("Caught")
    assert screen.barriers() == []
    screen.open(f"/insights/performance?camera={room}")
    screen.sees("It missed a staged fall")
    screen.sees("Staged falls: 1 of 2 caught")
    screen.sees("Missed: Beside the bed")
    total = service.get("/performance", camera=room)["total"]
    assert [total[key] for key in ("caught", "missed", "false_alarms", "unresolved")] == [0, 0, 0, 0]


def test_a_trials_alarms_are_reviewed_with_one_key_each(service, screen_of, add_watched_room):
    rooms = [on_trial(service, add_watched_room(f"Room 8{number}", ward="Trial")) for number in range(3)]
    alarms = [service.fall(room) for room in rooms]
    service.post(f"/alarms/{service.fall(add_watched_room('Live', ward='Trial'))}/acknowledge")
    screen = screen_of("Cleo", "/insights/performance?ward=Trial")
    assert screen.barriers() == []
    screen.follow("Review 3 alarms")
    for number, key in enumerate("351"):
        screen.sees(f"Fall: Room 8{number}")
        expect(screen.button("5 · Skip")).to_be_enabled()
        screen.page.keyboard.press(key)
    screen.sees("Room 82: Fall")
    assert [service.get(f"/alarms/{alarm}")["outcome"] for alarm in alarms] == ["false_alarm", None, "fall"]
    screen.press("Review 1 alarm")
    screen.sees("Fall: Room 81")
    screen.press("4 · Drill")
    screen.sees("No alarm is left to review.")


def test_the_report_offers_the_place_of_false_alarms_as_a_zone(service, screen_of, add_watched_room):
    room = on_trial(service, add_watched_room("Room 73"))
    for minutes in range(3):
        at = (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()
        raised = service.post("/events", **event(camera=room, box=[0.1, 0.5, 0.4, 0.7]) | {"timestamp": at})
        service.post(f"/alarms/{raised['data']['alarm_id']}/resolve", outcome="false_alarm")
    screen = screen_of("Ada", f"/insights/performance?camera={room}")
    expect(screen.main.locator(".maps rect.false")).to_have_count(3)
    assert screen.barriers() == []
    screen.follow("Mark this zone")
    screen.sees("Not saved yet.")
    screen.press("Save zones")
    assert wait_for(lambda: service.camera(room)["rest"]) == [[[0.1, 0.5], [0.4, 0.5], [0.4, 0.7], [0.1, 0.7]]]
