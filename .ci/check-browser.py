#!/usr/bin/env python3
"""Tries the built site in Chromium. Usage: check-browser.py SITE WEFT PICTURES, where WEFT is the desktop program."""

import csv
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from browser import Weft, opened

SAMPLES = Path(__file__).resolve().parents[1] / "assets/samples"


def answer(weft: Weft, text: str) -> None:
    weft.press("F6")
    weft.type(text)
    weft.press("Enter")
    go_on(weft)


def choose(weft: Weft, choice: str) -> None:
    weft.click(choice)
    weft.click("Check")
    go_on(weft)


def go_on(weft: Weft) -> None:
    weft.expect("Right: ")
    weft.click("Next")


def write(weft: Weft, text: str) -> None:
    weft.press("F6")
    weft.type(text)
    weft.click("Keep")
    weft.click("Next")


def drop(weft: Weft, *paths: Path) -> None:
    weft.drop(*paths)
    weft.page.wait_for_timeout(300)
    weft.settle()


def sample(name: str) -> list[Path]:
    return sorted(SAMPLES.glob(f"{name}.*"))


def saved(weft: Weft, folder: Path) -> Path:
    with weft.page.expect_download() as coming:
        weft.click("Save")
    coming.value.save_as(path := folder / coming.value.suggested_filename)
    return path


def play_the_first_lab(weft: Weft, desktop: Path, scratch: Path, pictures: Path) -> None:
    weft.visit("?lab=mpi")
    weft.page.screenshot(path=pictures / "lab.png")
    for number in ("973", "4.6", "238 ms"):
        answer(weft, number)
    choose(weft, "The pattern is the same, but the times differ a little")
    weft.visit("?lab=mpi")
    weft.expect("5 of 19")
    answer(weft, "3.33 threads")
    choose(weft, "MPI_Recv")
    choose(weft, "Rank 0 mostly computes")
    weft.click("MPI calls plot", 0.3, 15.5 / 16)
    weft.click("Check")
    go_on(weft)
    choose(weft, "Every message is from or to rank 0")
    answer(weft, "28.5")
    weft.click("Longer")
    weft.click("Keep")
    weft.click("Next")
    answer(weft, "1.6")
    write(weft, "MPI_Bcast and MPI_Scatter")
    answer(weft, "640")
    answer(weft, "2.1")
    weft.click("Read Makefile")
    weft.click("Save the lab's files…")
    assert "lab-mpi/program.f90" in zipfile.ZipFile(saved(weft, scratch)).namelist()
    drop(weft, *sample("matmul_32"))
    weft.press("F6")
    weft.click("Use matmul_32.prv.gz")
    weft.page.screenshot(path=pictures / "own-run.png")
    answer(weft, "78.3")
    write(weft, "Rank 0 sends to one after the other.")
    weft.press("F6")
    weft.click("I have none")
    answer(weft, "45.3")
    answer(weft, "3.4")
    weft.click("Hand in…")
    weft.type("Student One")
    (folder := scratch / "hand-ins").mkdir()
    page = saved(weft, folder)
    assert page.name == "student-one-an-unknown-mpi-program.html" and page.read_text().count("<img") == 2, page
    shutil.copy(page, pictures)
    [row] = csv.DictReader(subprocess.check_output([desktop, "lab", "mark", folder], text=True).splitlines())
    assert (row["Student"], row["Points of 17"], row["Wrong tries"]) == ("Student One", "17", "0"), row


def keep_notes_and_save_files(weft: Weft, scratch: Path, pictures: Path) -> None:
    weft.visit()
    weft.page.screenshot(path=pictures / "welcome.png")
    drop(weft, *sample("waits"))
    weft.expect("The parallel efficiency is 69%")
    weft.press("Control+b")
    weft.type("Remember this")
    weft.press("Enter")
    weft.press("Control+e")
    assert saved(weft, scratch).read_bytes().startswith(b"\x89PNG")
    weft.press("Control+s")
    workspace = saved(weft, scratch)
    weft.visit()
    drop(weft, *sample("waits"))
    weft.expect("Remember this")
    weft.page.screenshot(path=pictures / "dropped.png")
    weft.visit()
    drop(weft, workspace, *sample("waits"))
    weft.expect("MPI calls plot")


def open_by_picker_folder_archive_and_link(weft: Weft, site: Path, scratch: Path, pictures: Path) -> None:
    (folder := scratch / "run").mkdir()
    for file in sample("hybrid"):
        shutil.copy(file, folder)
        shutil.copy(file, site)
    weft.visit()
    drop(weft, folder)
    weft.expect("hybrid.prv.gz")
    weft.press("Control+o")
    with weft.page.expect_file_chooser() as chooser:
        weft.click("Choose files…")
    chooser.value.set_files(SAMPLES / "gpu_training.tgz")
    weft.page.wait_for_timeout(300)
    weft.settle()
    weft.expect("Stacks and streams plot")
    weft.page.screenshot(path=pictures / "gpu.png")

    weft.visit("?trace=hybrid.prv.gz&from=100ms&to=200ms&view=waits")
    weft.expect("100 ms to 200 ms")
    weft.expect("All waiting")
    weft.page.screenshot(path=pictures / "link.png")
    (folder / "lab.md").write_text('# Packed\n## Look\n```step\ntrace = "hybrid.prv.gz"\n```\n')
    shutil.make_archive(str(site / "packed"), "zip", scratch, "run")
    weft.visit("?lab=packed.zip")
    weft.expect("Packed")
    weft.expect("MPI calls plot")
    weft.visit("?trace=gone.prv")
    assert "gone.prv" in weft.note(), weft.note()


def run_out_of_memory(site: Path, scratch: Path) -> None:
    (trace := scratch / "many.prv").write_text(f"#Paraver (01/01/2026 at 00:00):9_ns:0:1:2000000({','.join(['1:1'] * 2_000_000)})\n1:0:1:1:1:0:9:1\n")
    with opened(site, "--js-flags=--wasm-max-mem-pages=1200") as weft:
        weft.visit()
        weft.drop(trace)
        weft.page.get_by_text("The desktop program of Weft opens").wait_for()


def main(built: Path, desktop: Path, pictures: Path) -> None:
    pictures.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch, site = Path(name), shutil.copytree(built, Path(name, "site"))
        with opened(site) as weft:
            try:
                play_the_first_lab(weft, desktop, scratch, pictures)
                keep_notes_and_save_files(weft, scratch, pictures)
                open_by_picker_folder_archive_and_link(weft, site, scratch, pictures)
            finally:
                weft.page.screenshot(path=pictures / "last.png")
            others = [it for it in weft.requests if it[0] != "GET" or not it[1].removeprefix("blob:").startswith(weft.address)]
            assert not others, others
        run_out_of_memory(site, scratch)
    print(f"The site works in Chromium. Its screenshots are in {pictures}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
