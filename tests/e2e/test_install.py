"""Fallwatch is installed afresh, offline. Its dependencies are borrowed from the environment that runs the tests."""

import ast
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from fallwatch.config_file import load_config
from tests.support.footage import moving_block
from tests.support.models import constant_model
from tests.support.service import Service, environment, next_event

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """Only what the Dockerfile copies, so this also shows that it copies enough."""
    copy = tmp_path / "source"
    copy.mkdir()
    for names in re.findall(r"^COPY (?!--from)(.+) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in names.split():
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, copy)
    return copy


def wheel(source, _program):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the source archive
    (built,) = (source / "dist").glob("*.whl")
    return built


def git_url(source, program):
    git = (program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_outside_the_checkout_detects_and_serves_the_demo(package, source, program, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, fallwatch = home / "bin/python", home / "bin/fallwatch"
    (site_packages,) = home.glob("lib/*/site-packages")
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *offline, package(source, program), cwd=tmp_path)
    shutil.rmtree(source)
    assert run(python, "-c", "import fallwatch; print(fallwatch.__file__)", cwd=tmp_path).startswith(str(home))

    moving_block(tmp_path / "clip.mp4")
    (tmp_path / "always.npz").write_bytes(constant_model(1).to_bytes())
    found = run(fallwatch, "detect", "--json", "--model", "always.npz", "clip.mp4", cwd=tmp_path)
    assert json.loads(found.splitlines()[0])["type"] == "fall.detected"

    with Service(tmp_path, "--demo", command=[fallwatch]) as service, service.socket("?after=0") as socket:
        fall = next_event(socket, "fall.detected")
        assert (fall["data"]["camera_name"], fall["data"]["test"]) == ("Demo room (simulated)", True)
        assert service.client().get("/dashboard/station/siren.js").is_success
        assert service.stop() == 0


def test_every_imported_library_is_a_declared_dependency():
    modules = set()
    for file in (ROOT / "service").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    owners = packages_distributions()
    used = {owners[module][0].lower().replace("_", "-") for module in modules - {"fallwatch", *sys.stdlib_module_names}}
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert used <= {re.match(r"[\w-]+", requirement)[0] for requirement in declared}


def test_compose_is_valid_keeps_data_in_a_volume_and_mounts_a_sound_configuration(program):
    compose = json.loads(run(program("docker-compose"), "config", "--format", "json", cwd=ROOT))
    mounts = {mount["target"]: mount for mount in compose["services"]["fallwatch"]["volumes"]}
    assert mounts["/data"]["type"] == "volume"
    assert load_config(Path(mounts["/etc/fallwatch.yaml"]["source"])).cameras["demo"].is_simulated
