"""Resuming, kills, full disks, shared folders and a cluster."""

import logging
import resource
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import topicbench
from support import CODEBOOK, cli, command, dataset_folder, feedback, free_port, wait_until, without_times

SLOW = ["--models", "lda,seededbtm", "--repeats", 5, "--iterations", 2500]


def stored(out):
    return {path.name: path.stat().st_mtime_ns for path in Path(out, ".fits").glob("[!.]*.npz")}


def scores(out):
    return without_times(topicbench.Result(out).scores)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    data = dataset_folder(tmp_path_factory.mktemp("store") / "data")
    cli("compare", data, *SLOW, "--jobs", 1, "--out", data.with_name("out"))
    return data, scores(data.with_name("out"))


def test_only_what_is_new_is_fitted(caplog):
    caplog.set_level(logging.INFO, "topicbench")

    def run(frame=None, **options):
        caplog.clear()
        topicbench.compare(
            feedback() if frame is None else frame, CODEBOOK, out="run", report=False, **{"repeats": 2} | options
        )
        return next((message for message in caplog.messages if message.startswith("Fitting")), "finished")

    assert "2 fits to run, 0 stored" in run(models="lda")
    assert run(models="lda") == "finished"
    assert "2 fits to run, 2 stored" in run(models="lda,keyword")
    assert "0 fits to run" in run(models="lda", assign="thesis", supervised=True)
    assert not Path("run/assignments/documents/keyword.csv").exists()
    assert "2 fits to run, 0 stored" in run(models="lda", settings={"lda.beta": 0.5})
    assert "2 fits to run, 0 stored" in run(feedback(seed=1), models="lda")
    for path in Path("run/.fits").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert "3 fits to run" in run(models="lda", repeats=3)


def test_the_key_covers_our_code_for_that_model_alone(monkeypatch):
    from topicbench.run.provenance import model_code

    before, read = {model: model_code(model) for model in ("lda", "semantic", "corex")}, Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda path, **more: read(path, **more) + "#" * (path.name == "draw.py"))
    assert [model_code.__wrapped__(model) != code for model, code in before.items()] == [True, True, False]


def test_a_failure_is_tried_again(plugins, tmp_path):
    options = {
        "models": "troubled",
        "settings": {"troubled": {"trouble": "raise", "unless": str(tmp_path / "cure")}},
        "repeats": 1,
    }
    assert topicbench.compare(feedback(), CODEBOOK, out="run", **options).failures
    Path("cure").touch()
    assert not topicbench.compare(feedback(), CODEBOOK, out="run", **options).failures


def test_a_changed_study_leaves_no_stale_table_and_spares_other_files():
    topicbench.compare(feedback(), CODEBOOK, models="keyword", repeats=1, out="run")
    Path("run/tables/mine.txt").write_text("mine")
    assert Path("run/tables/clustering.tex").exists()
    topicbench.compare(feedback()[["text"]], CODEBOOK, models="keyword", repeats=1, out="run")
    assert not list(Path("run").rglob("clustering.*")) and not Path("run/figures/scores.png").exists()
    assert Path("run/tables/mine.txt").read_text() == "mine"


def test_a_run_killed_three_times_resumes_to_the_same_scores(undisturbed):
    data, expected = undisturbed
    for _ in range(3):
        kept = stored("run")
        with subprocess.Popen(
            command("compare", data, *SLOW, "--out", "run", "--jobs", 2), stderr=subprocess.DEVNULL
        ) as process:
            wait_until(lambda kept=kept: len(stored("run")) > len(kept))
            process.kill()
        assert kept.items() <= stored("run").items()
    cli("compare", data, *SLOW, "--out", "run")
    assert scores("run").equals(expected)


def test_two_runs_on_one_folder(undisturbed):
    data, expected = undisturbed
    both = [
        subprocess.Popen(
            command("compare", data, *SLOW, "--out", "run"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        for _ in range(2)
    ]
    assert sum(process.communicate()[1].count("10 fits to run") for process in both) == 1
    assert [process.returncode for process in both] == [0, 0] and scores("run").equals(expected)


def test_a_full_disk_loses_no_finished_fit(undisturbed):
    data, expected = undisturbed
    full = subprocess.run(
        command("compare", data, *SLOW, "--out", "run"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode and "Traceback" not in full.stderr and not Path("run/manifest.json").exists()
    kept = stored("run")
    cli("compare", data, *SLOW, "--out", "run")
    assert kept and kept.items() <= stored("run").items() and scores("run").equals(expected)


def test_dask_with_a_worker_killed(undisturbed, tmp_path):
    data, expected = undisturbed
    address = f"tcp://127.0.0.1:{free_port()}"
    with ExitStack() as stack:

        def start(arguments, folder):
            (tmp_path / folder).mkdir()
            process = stack.enter_context(
                subprocess.Popen(
                    arguments,
                    cwd=tmp_path / folder,
                    stdout=subprocess.DEVNULL,
                    stderr=stack.enter_context((tmp_path / f"{folder}.log").open("w")),
                )
            )
            stack.callback(process.kill)
            return process

        dask, quiet = [sys.executable, "-m", "dask"], ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start([*dask, "scheduler", "--host", address, *quiet], "scheduler")
        workers = [
            start([*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *quiet], name)
            for name in ("one", "two")
        ]
        wait_until(lambda: (tmp_path / "scheduler.log").read_text().count("Register worker") == 2)
        run = start(command("compare", data, *SLOW, "--scheduler", address, "--out", "run"), "client")
        wait_until(lambda: stored("client/run") or run.poll() is not None)
        workers[0].kill()
        assert len(stored("client/run")) < 10
        assert run.wait(200) == 0, (tmp_path / "client.log").read_text()
    assert scores("client/run").equals(expected)
