from importlib.metadata import version


def test_it_tells_its_version(fallwatch):
    told = fallwatch("--version")
    assert (told.status, told.out) == (0, f"{version('fallwatch')}\n")
