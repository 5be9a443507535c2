"""Real servers, on loopback."""

import asyncio
import functools
import http.server
import json
import threading

import asyncssh
import boto3
import pytest
from moto.server import ThreadedMotoServer

ROWS = "id,qty\n1,5\n"


def files(done):
    return [(own["file"], own["rows"]["accepted"]) for own in map(json.loads, done.stdout.splitlines())]


@pytest.fixture
def web(tmp_path):
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if "cut" not in self.path:
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            return self.wfile.write(ROWS.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_http(web, write, command, tmp_path):
    host, _ = web
    write(ROWS, "my file.csv")
    urls = [f"http://me:MARK@{host}/{name}?key=MARK" for name in ("my%20file.csv", "absent.csv", "cut.csv")]
    done = command("check", *urls, "--json", "--out", "out")
    assert files(done) == [("my file.csv", 1)]
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 2)
    written = b"".join(path.read_bytes() for path in (tmp_path / "out/my file").iterdir())
    assert "MARK" not in done.stdout + done.stderr + written.decode(errors="ignore")


def test_a_page_is_not_a_folder_of_its_links(web, write, command):
    host, asked = web
    write(ROWS)
    assert "web page" in command("check", f"http://{host}/", "--json").stdout
    assert asked == ["/"]


def test_s3(command):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        address = "http://{}:{}".format(*server.get_host_and_port())
        keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b"}
        client = boto3.client("s3", endpoint_url=address, region_name="us-east-1", **keys)
        client.create_bucket(Bucket="drop")
        for key in ("in/x[1].csv", "in/x1.csv", "in/sub/y.csv", "inner.csv"):
            client.put_object(Bucket="drop", Key=key, Body=ROWS + "2,6\n" * ("[" in key))
        env = {name.upper(): value for name, value in keys.items()}
        env |= {"AWS_ENDPOINT_URL": address, "AWS_EC2_METADATA_DISABLED": "true"}
        done = command("check", "s3://drop/in/x[1].csv", "s3://drop/in", "s3://drop/absent.csv", "--json", env=env)
    finally:
        server.stop()
    assert files(done) == [("x[1].csv", 2), ("sub/y.csv", 1), ("x1.csv", 1), ("x[1].csv", 2)]
    assert "no such file" in done.stderr


@pytest.fixture
def sftp(tmp_path):
    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, _, password):
            return password == "MARK"

    async def listen():
        folder = functools.partial(asyncssh.SFTPServer, chroot=bytes(tmp_path))
        return await asyncssh.listen("127.0.0.1", 0, server_host_keys=[key], server_factory=Server, sftp_factory=folder)

    async def close():
        server.close()
        await server.wait_closed()

    key, loop = asyncssh.generate_private_key("ssh-ed25519"), asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield server.get_port(), key.export_public_key().decode()
    asyncio.run_coroutine_threadsafe(close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_sftp_trusts_only_known_hosts(sftp, write, command, tmp_path):
    port, key = sftp
    write(ROWS, "in/a.csv")
    url, env = f"sftp://me:MARK@127.0.0.1:{port}/in", {"HOME": str(tmp_path), "SSH_AUTH_SOCK": ""}
    stranger = command("check", url, "--json", env=env)
    assert (stranger.returncode, stranger.stdout) == (2, "")
    assert "not trusted" in stranger.stderr
    assert "MARK" not in stranger.stderr
    write(f"[127.0.0.1]:{port} {key}", ".ssh/known_hosts")
    assert files(command("check", url, f"{url}/a.csv", "--json", env=env)) == [("a.csv", 1)] * 2


def test_other_locations(write, command):
    done = command("check", write(ROWS).as_uri(), "nowhere://a/b.csv", "--json")
    assert files(done) == [("data.csv", 1)]
    assert "nowhere" in done.stderr
    assert "not to a URL" in command("check", "data.csv", "--out", "s3://drop/out").stderr
