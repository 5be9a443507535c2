import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time

import pytest

QTY = "columns: {id: , qty: {type: integer}}"


def test_exit_status_is_the_worst_and_each_file_is_dealt_with(command, write):
    good, bad, contract = write("id,qty\n1,5\n", "good.csv"), write("id,qty\n1,x\n", "bad.csv"), write(QTY, "c.yaml")
    assert command("check", good, "--contract", contract).returncode == 0
    assert command("check", bad, "--contract", contract, good).returncode == 1
    done = command("check", good, "absent.csv", bad, "--contract", contract, "--json")
    assert done.returncode == 2
    assert [json.loads(line)["verdict"] for line in done.stdout.splitlines()] == ["passed", "rejected"]
    assert done.stderr == "feedgate: Could not read absent.csv: No such file or directory\n"


def test_the_report_opens_with_the_verdict_and_the_account(command, write):
    done = command("check", write("id,qty\n1,5\n2,x\n3,y\n"), "--contract", write(QTY, "c.yaml"))
    assert done.stdout.splitlines()[0] == "data.csv: Partly accepted"
    assert "3 rows read: 1 accepted, 2 quarantined" in done.stdout
    assert "2 rows: lines 3 and 4" in done.stdout
    assert done.stderr == ""


def test_standard_input(command, tmp_path):
    content = gzip.compress(b"n\ncaf\xe9\n")
    done = command("check", "-", "--encoding", "latin-1", "--out", "o", "--format", "csv", input=content, text=False)
    assert done.returncode == 0
    assert (tmp_path / "o/stdin/accepted.csv").read_text(encoding="utf-8") == "n\ncafé\n"
    assert not os.listdir(tmp_path / "temp")


def test_two_inputs_with_one_stem_are_refused_before_any_work(command, write, tmp_path):
    done = command("check", write("a\nb\n", "x.csv"), write("", "sub/X.csv.gz"), "--out", "out")
    assert (done.returncode, done.stdout) == (2, "")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["temp"], "holds no file"),
        (["data.csv", "--contract", "data.csv"], "data.csv"),
        (["data.csv", "--encoding", "utf9"], "Unknown encoding"),
        (["data.csv", "--out", "data.csv/x"], "Could not write"),
        (["data.csv", "--format", "xml"], "parquet"),
    ],
)
def test_a_job_that_cannot_run_says_why(arguments, says, command, write):
    write("a\nb\n")
    done = command("check", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert "Traceback" not in done.stderr


def test_a_closed_pipe(command, write):
    reader, writer = os.pipe()
    os.close(reader)
    done = command("check", write("a\nb\n"), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, "")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.csv"
    path.write_text("id,qty\n" + "".join(f"{n * 7919:070},{n}\n" for n in range(900_000)))
    return path


@pytest.mark.parametrize("form", ["parquet", "csv"])
@pytest.mark.parametrize("small", [True, False])
def test_a_full_disk(form, small, large, command, write, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    file = write("a\n" + "b\n" * 99) if small else large
    done = command(
        "check", file, "--out", "out", "--format", form, preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert done.returncode == 2
    assert done.stderr.startswith("feedgate: Could not")
    assert len(done.stderr.splitlines()) == 1
    assert not [*tmp_path.glob("out/*"), *tmp_path.glob("temp/*")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("watched", ["temp/feedgate-*", "out/.*"])
def test_an_interruption(number, watched, large, command, tmp_path):
    with command("check", large, "--out", "out", *["--tag"] * watched.startswith("out"), wait=False) as process:
        while not list(tmp_path.glob(watched)) and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (2, "feedgate: Stopped.\n")
    assert not [*tmp_path.glob("out/*"), *tmp_path.glob("temp/*")]


def test_slow_libraries_load_only_when_needed(write):
    script = (
        "import sys, feedgate.cli; assert 'polars' not in sys.modules;"
        "feedgate.cli.main(['check', sys.argv[1], '--contract', sys.argv[2]]);"
        "assert not {'numpy', 'pandas', 'pyarrow', 'stdnum', 'markupsafe'} & set(sys.modules)"
    )
    contract = write("columns: {id: {masks: '9'}, qty: {type: decimal, minimum: 0.5}}", "c.yaml")
    subprocess.run([sys.executable, "-c", script, write("id,qty\n1,x\n"), contract], check=True, capture_output=True)
