import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.footage import moving_block
from tests.support.gestures import gesture_model
from tests.support.mjpeg import jpegs, mjpeg_camera, streaming
from tests.support.onvif import Stream, onvif_recorder, streaming_recorder
from tests.support.rtsp import PASSWORD, USERNAME, RtspServer
from tests.support.waiting import wait_for


@pytest.fixture
def source(tmp_path):
    with mjpeg_camera({"/video": streaming(jpegs(moving_block(tmp_path / "clip.mp4")))}) as camera:
        yield f"{camera.url}/video"


def test_a_camera_is_shown_turned_added_and_removed_and_a_refusal_keeps_the_form(service, screen_of, source):
    screen = screen_of("Ada", "/setup/add-camera")
    screen.fill({"Room name": "Room 112", "Stream address": "clip.mp4", "Camera's password": "hunter2"})
    screen.press("Add camera")
    screen.sees("Stream address: must start with rtsp://")
    expect(screen.field("Stream address")).to_be_focused()
    screen.fill({"Stream address": source, "Camera's user name": f"{USERNAME} "})
    screen.press("Add camera")
    screen.sees("many cameras lock out")
    screen.fill({"Camera's password": PASSWORD})
    screen.press("Test the connection")
    screen.sees("It works: 160 \N{MULTIPLICATION SIGN} 120")
    screen.fill({"Camera's user name": USERNAME})
    expect(screen.main).not_to_contain_text("It works")
    screen.press("Add camera")
    expect(screen.main.locator(".orientations img")).to_have_count(4)
    screen.field("Turned over").check()
    screen.main.get_by_label("Add it on trial").check()
    assert screen.barriers() == []
    screen.press("Add camera")
    screen.follow("Settings")
    assert {"rotate": 180, "mode": "trial", "has_login": True}.items() <= service.camera("room-112").items()
    screen.main.get_by_text("Advanced").click()
    screen.field("Forget the saved user name and password").check()
    screen.press("Save")
    screen.press("Save anyway")
    screen.sees("Saved.")
    assert not service.camera("room-112")["has_login"]
    screen.open("/setup/cameras")
    screen.follow("Room 112")
    screen.confirm("Remove…", "Remove camera")
    wait_for(lambda: len(service.items("/cameras")) == 1)


def test_an_address_that_fails_or_is_shared_is_stored_only_after_a_question(service, screen_of, add_room, source):
    room = add_room("Room 14")
    service.post("/cameras", name="Room 15", ward="East", source=source, worker="absent")
    screen = screen_of("Ada", f"/setup/cameras/{room}")
    screen.fill({"Stream address": source})
    screen.press("Save")
    screen.sees("No picture. Worker absent is not reporting")
    screen.press("Save anyway")
    screen.sees("Room 15 in East has this address too")
    assert service.camera(room)["source"] == "rtsp://127.0.0.1"
    screen.press("Use this address anyway")
    screen.sees("Another camera has the same address")


def test_saving_a_camera_keeps_every_setting_that_was_not_touched_even_if_changed_elsewhere(
    service, screen_of, add_room
):
    room = add_room("Room 13")
    keys = {"transport": "udp", "verify_tls": False, "depth_scale_mm": 6000, "rest": [[[0, 0], [1, 0], [1, 1]]]}
    before = service.api.patch(f"/cameras/{room}", json=keys).raise_for_status().json()
    screen = screen_of("Ada", f"/setup/cameras/{room}")
    screen.main.get_by_text("Advanced").click()
    screen.fill({"Pictures a second": "12.5"})
    service.api.patch(f"/cameras/{room}", json={"privacy": "none"}).raise_for_status()
    screen.press("Save")
    screen.sees("Saved.")
    assert service.camera(room) == before | {"rate_hz": 12.5, "privacy": "none"}


def test_an_activity_model_is_listed_as_such_and_chosen_for_a_camera(service, screen_of, add_room):
    model, room = service.upload(gesture_model("mpm").to_bytes()).raise_for_status().json(), add_room("Lounge 2")
    screen = screen_of("Ada", "/setup/models")
    expect(screen.main.locator("tr", has_text=model["id"])).to_contain_text("Activities")
    screen.open(f"/setup/cameras/{room}")
    screen.main.get_by_text("Advanced").click()
    screen.field("Recognise activities").select_option(model["id"])
    screen.press("Save")
    wait_for(lambda: service.camera(room)["activity_model"] == model["id"])


def test_a_list_is_corrected_previewed_and_imported_from_one_file(service, screen_of, tmp_path):
    screen, file = screen_of("Ada", "/setup/import"), tmp_path / "rooms.csv"

    def choose(ward, scheme):
        rows = (f"Room {number},{ward},{scheme}127.0.0.1/{number},absent,2" for number in (20, 21))
        file.write_text("\n".join(["Room,Ward,Stream address,Worker,Floor", *rows]))
        screen.field("List of cameras").set_input_files(file)

    choose("Est", "")
    expect(screen.main.locator("tbody tr", has_text="Stream address: must start with")).to_have_count(2)
    expect(screen.button("Import")).to_have_count(0)
    choose("Est", "rtsp://")
    screen.sees("ignored: floor")
    screen.sees("are new, so check their spelling: Est.")
    file.unlink()
    screen.press("Import")
    screen.sees("Added 2 cameras")
    screen.follow("Import a list")
    choose("East", "rtsp://")
    screen.sees("Ward: Est → East")
    assert screen.barriers() == []
    screen.press("Import")
    screen.sees("Added 0 cameras, and changed 2")
    assert [each["ward"] for each in service.items("/cameras") if each["id"] != "demo"] == ["East", "East"]


def test_the_selected_cameras_that_are_in_sight_are_changed_and_removed_together(service, screen_of, add_room):
    rooms = [add_room(name, ward) for name, ward in [("A", "Upper"), ("B", "Upper"), ("C", "Lower")]]
    screen = screen_of("Ada", "/setup/cameras", viewport=PHONE)
    screen.field("Select C, Lower").check()
    screen.fill({"Find a ward or a room": "upper"})
    screen.field("Select all 2 cameras").check()
    screen.field("What to do").select_option("privacy")
    screen.field("Evidence of an alarm").select_option("none")
    assert screen.barriers() == []
    screen.press("Apply")
    screen.sees("Changed 2 cameras")
    assert [service.camera(room)["privacy"] for room in rooms] == ["none", "none", "silhouette"]
    screen.field("Select A, Upper").check()
    screen.field("What to do").select_option("remove")
    screen.field("These rooms will not be watched").check()
    screen.press("Apply")
    screen.sees("Removed 1 camera")
    assert [service.api.get(f"/cameras/{room}").status_code for room in rooms] == [404, 200, 200]


def list_channels(screen, recorder):
    screen.fill({"Host": recorder.host, "User name": USERNAME, "Password": recorder.password})
    screen.press("List its cameras")


def test_a_recorders_channel_is_shown_named_turned_and_added(service, screen_of, add_room, program, tmp_path):
    add_room("Room 49", "North")
    with streaming_recorder(program, tmp_path) as recorder:
        screen = screen_of("Ada", "/setup/add-recorder")
        list_channels(screen, recorder)
        expect(screen.main.get_by_role("img", name="A still of Channel 1")).to_be_visible()
        screen.sees("No picture.")
        screen.field("Room name").first.fill("Room 49")
        screen.button("Turn").first.click()
        screen.fill({"Ward": "North"})
        screen.press("Add the ticked cameras")
        screen.sees("Channel 1. Room name: this ward has a room of the same name")
        screen.field("Room name").first.fill("Room 50")
        screen.main.get_by_label("Add them on trial").check()
        assert screen.barriers() == []
        screen.press("Add the ticked cameras")
        screen.sees("Added 1 camera to North")
        assert {"rotate": 90, "mode": "trial", "has_login": True}.items() <= service.camera("room-50").items()
        expect(screen.field("Channel 1")).to_be_disabled()


def test_the_network_is_searched_only_on_request_and_a_device_can_then_be_chosen(screen_of):
    """The test answers in the service's place, so nothing is sent to any network."""
    screen, searches = screen_of("Ada", address=None), []

    def answer(route):
        searches.append(route.request.post_data_json)
        route.fulfill(json={"devices": [{"host": "recorder.invalid", "name": "Recorder"}]})

    screen.page.route("**/cameras/onvif/discover", answer)
    screen.open("/setup/add-recorder")
    screen.main.get_by_text("Advanced").click()
    screen.fill({"Worker": "absent"})
    screen.press("Search the network")
    screen.press("recorder.invalid · Recorder")
    expect(screen.field("Host")).to_have_value("recorder.invalid")
    assert searches == [{"worker": "absent"}]


def test_no_more_pictures_are_tried_once_a_stream_refuses_the_login(screen_of, program, tmp_path):
    server = RtspServer(program, tmp_path)
    streams = {f"{number}/sub": Stream(server.url(str(number))) for number in range(6)}
    with server, onvif_recorder(streams, password="for ONVIF alone") as recorder:
        screen = screen_of("Ada", "/setup/add-recorder")
        list_channels(screen, recorder)
        screen.sees("No more pictures are taken")
        expect(screen.main.get_by_text("No picture was taken.")).to_have_count(5)


def test_zones_are_drawn_on_a_still_by_pointer_and_by_keyboard(service, screen_of, running_demo):
    screen = screen_of("Ada", "/setup/cameras/demo/zones")
    screen.press("Take a blurred still")
    expect(screen.main.get_by_role("img", name="A still of Lounge")).to_be_visible()
    stage = screen.main.locator(".stage")
    expect(stage).to_be_in_viewport(ratio=0.99)
    box = stage.bounding_box()

    def at(x, y):
        return {"x": x * box["width"], "y": y * box["height"]}

    for corner in [(0.1, 0.1), (0.3, 0.1), (0.3, 0.2)]:
        stage.click(position=at(*corner))
    screen.press("Finish this zone")
    screen.button("Bed or sofa 1, corner 3").drag_to(stage, target_position=at(0.2, 0.3))
    screen.field("Kind of the next zone").select_option("ignore")
    screen.press("Add a rectangle")
    screen.page.keyboard.press("Shift+ArrowLeft")
    screen.press("Save zones")
    screen.sees("The zones are saved")
    camera = service.camera("demo")
    assert camera["rest"] == [[pytest.approx(corner, abs=0.01) for corner in [(0.1, 0.1), (0.3, 0.1), (0.2, 0.3)]]]
    assert camera["ignore"] == [[[0.3, 0.35], [0.65, 0.35], [0.65, 0.65], [0.35, 0.65]]]

    screen.page.reload()
    for _ in range(2):
        screen.button("Remove").first.click()
    screen.press("Save zones")
    wait_for(lambda: service.camera("demo")["ignore"] == service.camera("demo")["rest"] == [])


def test_zones_close_cannot_cross_and_are_not_dropped_unasked(service, screen_of, add_room):
    room = add_room("Room 16")
    screen = screen_of("Ada", f"/setup/cameras/{room}/zones")
    stage = screen.main.locator(".stage")

    def draw(*corners):
        for x, y in corners:
            box = stage.bounding_box()
            stage.click(position={"x": x * box["width"], "y": y * box["height"]})

    draw((0.1, 0.1), (0.3, 0.1), (0.3, 0.3), (0.1, 0.1))
    draw((0.5, 0.1), (0.7, 0.1), (0.7, 0.3))
    screen.field("Kind of the next zone").select_option("ignore")
    draw((0.1, 0.5), (0.3, 0.8), (0.3, 0.5), (0.1, 0.8))
    screen.press("Save zones")
    expect(screen.page.locator("#toasts")).to_contain_text("Ignored area 3 crosses itself")
    screen.button("Remove").last.click()
    screen.follow("Settings")
    screen.press("Stay")
    screen.press("Save zones")
    screen.sees("The zones are saved")
    assert ([len(zone) for zone in service.camera(room)["rest"]], service.camera(room)["ignore"]) == ([3, 3], [])
    draw((0.9, 0.9))
    screen.follow("Settings")
    screen.press("Leave without saving")
    expect(screen.field("Room name")).to_have_value("Room 16")


def test_the_walk_test_shows_the_tracked_region_and_its_score(screen_of, running_demo):
    screen = screen_of("Ada", "/setup/cameras/demo/walk")
    screen.until("document.querySelector('.stage .box') && document.querySelector('.stage .body')")
    screen.sees(re.compile(r"Fall score\s+\d+%"))


def test_the_walk_test_of_a_camera_that_is_off_says_so(screen_of):
    screen_of("Ada", "/setup/cameras/demo/walk").sees("This camera is switched off")
