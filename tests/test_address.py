import pytest

from fallwatch.address import Address


@pytest.mark.parametrize(
    "address",
    [
        Address("rtsp://cam/sub", "viewer", "hunter2"),
        Address("rtsp://viewer:hunter2@cam/sub"),
        Address("rtsp://viewer:a@b/hunter2@cam/sub"),
        Address("rtsp://cam/user=admin_password=hunter2_channel=0"),
        Address("rtsp://cam?key=x@hunter2"),
    ],
)
def test_a_password_shows_only_when_revealed(address):
    assert "hunter2" not in f"{address} {address!r} {[address]}"
    assert "hunter2" in address.reveal()


def test_a_login_is_escaped_for_the_url():
    assert Address("rtsp://cam/sub", "a.b", "p@:/#%41 ").reveal() == "rtsp://a.b:p%40%3A%2F%23%2541%20@cam/sub"
