"""Real servers on free loopback ports. Each keeps its port and its data across a restart."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

HOST = "127.0.0.1"
ACCESS_KEY = "testing"
SECRET_KEY = "testing-secret"
TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def find_program(name):
    return shutil.which(name) or shutil.which(name, path=TOOLS)


class Server:
    """Use it as a context manager, or call `start` and `stop`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.port,) = free_ports(1)
        self.process = None

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError

    def start(self):
        name, *arguments = map(str, self.command())
        program = find_program(name)
        if program is None:
            raise RuntimeError(f"{name} is neither on PATH nor in {TOOLS}. Install it from Debian or conda-forge.")
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [program, *arguments], cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            deadline = time.monotonic() + 120
            while not (self._is_listening() and self.is_ready()):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{name} did not start:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.05)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        """Let the server save its data first."""
        self.resume()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def restart(self):
        self.stop()
        return self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


class RedisServer(Server):
    def __init__(self, folder, *, aof=False, password=None):
        super().__init__(folder)
        self.aof = aof
        self.password = password

    @property
    def url(self):
        login = f":{quote(self.password, safe='')}@" if self.password else ""
        return f"redis://{login}{HOST}:{self.port}/0"

    def command(self):
        options = {"bind": HOST, "port": self.port, "save": "", "appendonly": "yes" if self.aof else "no"}
        options |= {"appendfsync": "always", "requirepass": self.password or ""}
        return ["redis-server", *(part for name, value in options.items() for part in (f"--{name}", value))]

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def is_ready(self):
        import redis

        try:
            with self.client() as client:
                return client.ping()
        except redis.ConnectionError:  # also while it loads its data
            return False


class S3Server(Server):
    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    @property
    def environment(self):
        """What a process needs to use this server and no other."""
        return aws_environment(self.url)

    def client(self):
        import boto3
        from botocore.config import Config

        if not hasattr(self, "_client"):
            # SeaweedFS may answer 500 while it makes a new bucket's volumes.
            self._client = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name="us-east-1").client(
                "s3", endpoint_url=self.url, config=Config(retries={"mode": "standard", "total_max_attempts": 6})
            )
        return self._client

    def new_bucket(self):
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.client().create_bucket(Bucket=name)
        return name

    def is_ready(self):
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            self.client().put_object(Bucket=self.new_bucket(), Key="ready", Body=b"ready")
        except (BotoCoreError, ClientError):
            return False
        return True


class MotoServer(S3Server):
    """Holds its objects in memory, so a restart empties it."""

    def command(self):
        return [sys.executable, "-m", "moto.server", "--host", HOST, "--port", self.port]


class SeaweedServer(S3Server):
    """Unlike moto, it checks credentials and keeps its objects on disk."""

    def __init__(self, folder):
        super().__init__(folder)
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.port = self.ports["s3.port"]

    def command(self):
        credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        config = self.folder / "s3.json"
        config.write_text(json.dumps({"identities": [identity]}))
        options = self.ports | {
            "dir": self.folder,
            "ip": HOST,
            "ip.bind": HOST,
            "s3.config": config,
            "s3.port.iceberg": 0,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 2000,  # each bucket takes volumes of its own
            "volume.preStopSeconds": 0,
        }
        return ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def kill(self):
        super().kill()
        # It puts a socket for each part in /tmp and leaves them there.
        for name, port in self.ports.items():
            Path(f"/tmp/seaweedfs-{name.replace('.port', '').replace('.', '-')}-{port}.sock").unlink(missing_ok=True)


def aws_environment(endpoint):
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
