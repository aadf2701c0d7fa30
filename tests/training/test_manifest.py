import openpyxl
import pytest

from fallwatch.errors import FallwatchError
from fallwatch.training.manifest import read_manifest

HEADER = "file,label,fall_start_s,fall_end_s,site\n"
CLEAN = HEADER + "clips/café.mp4,fall,1.5,3,Büro\nclips/b.mp4,daily,,,2\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("1.5", "1,5")
EXPECTED = [("café.mp4", "fall", (1.5, 3.0), "büro"), ("b.mp4", "daily", None, "2")]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "clips").mkdir()
    for name in ("café.mp4", "b.mp4"):
        (tmp_path / "clips" / name).touch()
    return tmp_path


def read(folder, data, name="clips.csv"):
    (folder / name).write_bytes(data)
    return [(clip.path.name, clip.label, clip.fall, clip.site) for clip in read_manifest(folder / name)]


SAVED_FORMS = {
    "clean": CLEAN.encode(),
    "CSV UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows CSV": CLEAN.encode("cp1252"),
    "Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": SEMICOLONS.encode(),
    "a separator hint": f"sep=;\n{SEMICOLONS}".encode(),
    "a title and empty rows": f"Ward 3 clips,,,,\n,,,,\n{CLEAN}\n,,,,\n".encode(),
    "typed headers": CLEAN.replace(HEADER, " File ,LABEL,Fall start s,Fall-End-S,Site,\n").encode(),
    "capitals and backslashes": CLEAN.replace(",fall,", ", Fall ,").replace("/", "\\").encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_each_saved_form_reads_the_same(folder, form):
    assert read(folder, SAVED_FORMS[form]) == EXPECTED


def test_a_workbook_reads_the_same(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes, on the first sheet"])
    sheet = book.create_sheet()
    for row in (
        [],
        HEADER.strip().split(","),
        ["clips/café.mp4", "fall", 1.5, 3, "Büro"],
        ["clips/b.mp4", "daily", None, None, 2],
    ):
        sheet.append(row)
    book.save(folder / "saved.xlsx")
    assert read(folder, (folder / "saved.xlsx").read_bytes(), "clips.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("clips/b.mp4,fell,,,x", "label"),
        ("clips/b.mp4,fall,,,x", "needs fall_start_s"),
        ("clips/b.mp4,fall,3,2,x", "must come after"),
        ("clips/b.mp4,fall,soon,2,x", "fall_start_s"),
        ("clips/b.mp4,fall,1,nan,x", "fall_end_s"),
        ("clips/b.mp4,daily,1,2,x", "has a fall's times"),
        ("clips/b.mp4,fall,1,5,2,5,x", "more cells than the header"),
        ("clips/gone.mp4,daily,,,x", "no such file"),
        ("clips/../clips/café.mp4,daily,,,x", "listed twice"),
        (",daily,,,x", "file"),
    ],
)
def test_a_bad_row_is_named(folder, row, cause):
    with pytest.raises(FallwatchError, match=f"row 4: .*{cause}"):
        read(folder, f"{HEADER}clips/café.mp4,daily,,,x\n\n{row}\n".encode())


@pytest.mark.parametrize(("text", "cause"), [("", "no header row"), ("a,b\n", "no header row"), (HEADER, "no clips")])
def test_a_table_without_clips_says_so(folder, text, cause):
    with pytest.raises(FallwatchError, match=cause):
        read(folder, text.encode())
