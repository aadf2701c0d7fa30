import resource
from uuid import uuid4

import pytest

from tests.support.push import CONTACT, PushService
from tests.support.receiver import Receiver
from tests.support.service import PASSWORD, Service, event
from tests.support.stand_in import StandInWorker
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def pushes(tmp_path_factory):
    with PushService(tmp_path_factory.mktemp("push")) as pushes:
        yield pushes


@pytest.fixture(scope="module")
def site(tmp_path_factory, pushes):
    with Service(tmp_path_factory.mktemp("phones"), workers=0, variables=pushes.variables) as site:
        site.channel = site.post("/channels", **pushes.channel)["id"]
        with StandInWorker(site) as site.worker:
            yield site
        assert "Traceback" not in site.log
        assert "/send/" not in site.log + site.api.get("/phones").text + site.api.get("/audit").text


@pytest.fixture
def ward(site):
    """Its one room has its name as its id."""
    name = f"w{uuid4().hex[:8]}"
    yield site.worker.add_room("Room 12", name, name)
    site.report("person.recovered", camera=name)  # or someone who was left down rings again, in a later test
    for phone in site.items("/phones"):
        site.api.delete(f"/phones/{phone['id']}")
    site.post("/alarms/resolve", ids=["none", *(each["id"] for each in site.get("/board")["alarms"])], outcome="fall")


@pytest.fixture
def carer(site, pushes):
    """Her login, with her `name`, her `id`, and the `phone` that she has put on duty."""

    def add(ward, language="en", is_on_duty=True):
        name = f"Carer {uuid4().hex[:6]}"
        user = site.post("/users", name=name, role="carer", password=PASSWORD, wards=[ward])
        login = site.log_in(name)
        login.name, login.id, login.headers["Accept-Language"] = name, user["id"], language
        login.phone = pushes.subscribe(login.get("/session/phone").json()["key"])
        if is_on_duty:
            login.put("/session/phone", json=login.phone.subscription).raise_for_status()
            confirm(login, wait_for(lambda: login.phone.pushes)[0])
        return login

    return add


def confirm(login, push):
    login.post("/session/phone/receipts", json={"sent_s": push["sent_s"]}).raise_for_status()


def status(site, ward):
    (shown,) = (each for each in site.get("/board")["wards"] if each["name"] == ward)
    return shown["protected"], shown["problems"], [phone["state"] for phone in shown["phones"]]


def drill(site, ward):
    site.post(f"/alarms/{site.post(f'/wards/{ward}/drill')['id']}/resolve", outcome="drill")


def sent(site, alarm_id):
    return [(each["type"], each["state"]) for each in site.get(f"/alarms/{alarm_id}")["deliveries"]]


def test_a_fall_calls_its_wards_phones_in_their_languages_and_is_replaced_by_who_is_going(site, ward, carer):
    ana, bo, other = carer(ward), carer(ward, "de"), carer(site.worker.add_room("Room 1", f"x{ward}", f"x{ward}"))
    alarm_id = site.fall(ward)
    call = ana.phone.shows("Fall:")
    assert (call["title"], call["tone"], call["acknowledge"]) == (f"Fall: Room 12 ({ward})", "call", "Acknowledge")
    assert bo.phone.shows("Sturz")["acknowledge"] == "Übernehmen"
    (_, check), (headers, body) = ana.phone.requests
    assert (headers["urgency"], len(body)) == ("high", len(check))
    assert not any(word in f"{headers} {body}" for word in ("Room 12", ward, alarm_id))

    bo.post(f"/alarms/{alarm_id}/acknowledge").raise_for_status()
    taken = ana.phone.shows(f"{bo.name} is attending")
    assert (taken["tag"], taken["tone"], taken["acknowledge"]) == (call["tag"], "quiet", None)
    assert (taken["body"], ana.phone.requests[-1][0]["topic"]) == (call["title"], headers["topic"])
    bo.post(f"/alarms/{alarm_id}/hand-back").raise_for_status()
    assert ana.phone.shows("Still waiting")["tone"] == "call"
    site.post(f"/alarms/{alarm_id}/resolve", outcome="fall")
    assert ana.phone.shows("Resolved")["tag"] == call["tag"]
    assert [push["tag"] for push in other.phone.pushes] == ["duty"]


def test_only_a_phone_that_has_confirmed_a_push_protects_and_a_dead_one_is_shown(site, ward, carer):
    ana = carer(ward, is_on_duty=False)
    drill(site, ward)
    assert status(site, ward) == (False, ["no_phone"], [])
    ana.put("/session/phone", json=ana.phone.subscription).raise_for_status()
    first = ana.phone.shows("You are on duty")
    assert status(site, ward) == (False, ["no_phone"], ["testing"])
    confirm(ana, first)
    assert status(site, ward) == (True, [], ["ready"])

    ana.phone.status = 410
    site.fall(ward)
    wait_for(lambda: status(site, ward) == (False, ["no_phone"], ["gone"]))
    confirm(ana, first)
    assert status(site, ward)[2] == ["gone"]
    reason = f"alarms may not reach the phone of {ana.name}: its subscription has ended"
    assert reason in [fault["reason"] for fault in site.get("/board")["faults"]]
    carer(ward).phone.shows("Fall:")  # it has waited for a phone


def test_a_failing_or_hanging_phone_is_tried_again_alone_and_holds_up_no_other(site, ward, carer):
    failing, hanging, working = carer(ward), carer(ward), carer(ward)
    failing.phone.status = 503
    hanging.phone.answering.clear()
    alarms = [site.fall(ward), site.report("person.down", camera=ward)["data"]["alarm_id"]]
    working.phone.shows("Person on the floor")
    wait_for(lambda: status(site, ward)[2][0] == "failing")
    failing.phone.status = 201
    hanging.phone.answering.set()
    wait_for(lambda: all(sent(site, each)[0][1] == "sent" for each in alarms))
    assert [len(each.phone.titled("Fall:")) for each in (failing, working)] == [1, 1]
    assert hanging.phone.titled("Fall:")


@pytest.mark.parametrize("has_phone", [True, False])
def test_a_ward_that_cannot_be_reached_is_one_fault_though_pushes_reach_another(site, ward, carer, has_phone):
    path, elsewhere = f"/channels/{site.channel}", site.worker.add_room("Room 1", f"x{ward}", f"x{ward}")
    carer(elsewhere)
    wait_for(lambda: not site.get(path)["failing"])
    if has_phone:
        (ana := carer(ward)).phone.status = 403
    site.fall(ward)
    (fault,) = wait_for(lambda: [each["id"] for each in site.get("/board")["faults"] if each["channel_id"]])
    alarm_id = site.fall(elsewhere)
    wait_for(lambda: sent(site, alarm_id) == [("fall.detected", "sent")])
    assert fault in [each["id"] for each in site.get("/board")["faults"]]
    if has_phone:
        ana.phone.status = 201
    else:
        carer(ward)
    wait_for(lambda: not site.get(path)["failing"])


def test_an_answer_that_was_overtaken_never_replaces_a_new_call(site, ward, carer):
    ana, alarm_id = carer(ward), site.fall(ward)
    ana.phone.shows("Fall:")
    ana.phone.status = 503
    site.post(f"/alarms/{alarm_id}/acknowledge")
    wait_for(lambda: status(site, ward)[2] == ["failing"])
    site.post(f"/alarms/{alarm_id}/hand-back")
    wait_for(lambda: ("alarm.acknowledged", "superseded") in sent(site, alarm_id))
    ana.phone.status = 201
    ana.phone.shows("Still waiting")
    assert not ana.phone.titled("attending")


def test_a_phone_gets_nothing_once_off_duty_logged_out_removed_or_locked_out(site, ward, carer):
    off, out, removed, stolen, staying = (carer(ward) for _ in range(5))
    off.delete("/session/phone").raise_for_status()
    out.delete("/session").raise_for_status()
    site.api.patch(f"/users/{stolen.id}", json={"password": f"new {PASSWORD}"}).raise_for_status()
    site.api.delete(f"/phones/{removed.get('/session/phone').json()['phone']['id']}").raise_for_status()
    assert status(site, ward)[2] == ["gone", "ready"]
    alarm_id = site.fall(ward)
    wait_for(lambda: sent(site, alarm_id) == [("fall.detected", "sent")])
    assert [len(each.phone.titled("Fall:")) for each in (off, out, removed, stolen, staying)] == [0, 0, 0, 0, 1]


def test_a_phone_that_is_handed_over_is_on_duty_once(site, ward, carer):
    day, night = carer(ward), carer(ward, is_on_duty=False)
    night.put("/session/phone", json=day.phone.subscription).raise_for_status()
    assert day.get("/session/phone").json()["phone"] is None
    assert len(status(site, ward)[2]) == 1


def test_the_longest_names_still_fit_a_push_and_the_demo_room_wakes_nobody(site, ward, carer):
    ana = carer(ward)
    site.report(ward=ward, camera_name="Demo", test=True)
    site.report(ward=ward, camera="\x01" * 200, camera_name="\x02" * 5000, reason="\x03" * 3000)
    assert ana.phone.shows("Fall:")["acknowledge"]
    assert not ana.phone.titled("Demo")


def test_a_carer_cannot_have_the_server_call_anything_but_a_push_service(site, ward, carer, pushes):
    """Every address here is that of a server of this test's own."""
    ana = carer(ward)
    with Receiver(certificate=pushes.certificate) as relay, Receiver() as plain:
        own, other = (url.split("/")[2] for url in (pushes.origin, relay.url))
        for endpoint in (
            relay.url,
            plain.url,
            f"http://{own}/",
            f"https://{own}@{other}/",
            f"https://{own}\\@{other}/",
        ):
            answer = ana.put("/session/phone", json=ana.phone.subscription | {"endpoint": endpoint})
            assert (answer.status_code, "not allowed" in answer.text) == (422, True)
        ana.phone.status, ana.phone.location = 307, relay.url
        site.fall(ward)
        wait_for(lambda: ana.get("/session/phone").json()["phone"]["error"] == "its push service answered 307")
        assert relay.requests == plain.requests == []
    ana.delete("/session/phone")


@pytest.mark.parametrize("keys", [{"p256dh": "B" + "A" * 86}, {"auth": "AAAA"}, {"auth": "A"}, {"p256dh": "ä"}])
def test_wrong_keys_are_refused_and_leave_the_phone_on_duty(ward, carer, keys):
    ana = carer(ward)
    wrong = ana.phone.subscription | {"keys": ana.phone.subscription["keys"] | keys}
    assert ana.put("/session/phone", json=wrong).status_code == 422
    assert ana.get("/session/phone").json()["phone"]["state"] == "ready"


def test_a_site_has_one_channel_for_phones(site):
    assert "already" in site.api.post("/channels", json={"kind": "push", "url": CONTACT}).json()["detail"]


def test_phones_outlast_a_restart_and_a_full_disk_but_not_their_services_removal(tmp_path, pushes):
    with Service(tmp_path, workers=0, variables=pushes.variables) as site:
        ana = site.new_user("Ana")
        assert ana.get("/session/phone").json() == dict.fromkeys(("key", "phone", "hours", "wards"))
        channel = f"/channels/{site.post('/channels', **pushes.channel)['id']}"
        assert site.post(f"{channel}/test") == {"delivered": False, "error": "no phone is on duty"}
        phone = pushes.subscribe(ana.get("/session/phone").json()["key"])
        ana.put("/session/phone", json=phone.subscription).raise_for_status()
        site.stop()
        site.start()
        assert site.post(f"{channel}/test")["delivered"] and phone.titled("This channel works")

        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        site.api.post("/events", json=event(camera_name="Room 3"))
        unrecorded = phone.shows("Fall: Room 3")
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert (unrecorded["tone"], unrecorded["acknowledge"]) == ("call", None)
        assert (
            wait_for(lambda: [each for each in phone.pushes if each["acknowledge"]])[0]["replaces"] == unrecorded["tag"]
        )

        site.api.patch(channel, json={"push_services": []}).raise_for_status()
        site.report(camera_name="Room 4")
        wait_for(lambda: site.items("/phones")[0]["error"] == "its push service is no longer allowed")
        assert not phone.titled("Room 4")
