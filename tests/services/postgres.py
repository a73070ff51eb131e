"""A real PostgreSQL of its own, on a socket in a private folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path


def program(name):
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return installed[-1] if installed else shutil.which(name) or name


class Postgres:
    def __init__(self, *settings):
        self.folder = Path(tempfile.mkdtemp(prefix="wick-pg-"))
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.numbers = itertools.count()
        data = self.folder / "data"
        self.run("initdb", "--no-sync", "--auth=trust", "--username=wick", "-E", "UTF8", data)
        own = ["listen_addresses = ''", f"unix_socket_directories = '{self.folder}'", *settings]
        with (data / "postgresql.conf").open("a") as file:
            file.write("\n".join(own) + "\n")
        self.control("start")

    def run(self, name, *arguments):
        options = {"user": self.user, "cwd": self.folder, "env": {"LC_ALL": "C.UTF-8"}}
        command = [program(name), *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options)

    def control(self, *arguments):
        self.run("pg_ctl", "-D", "data", "--log=log", "--wait", *arguments)

    def address(self, name):
        return f"postgresql://wick@/{name}?host={self.folder}"

    def sql(self, address, text):
        return self.run("psql", "--no-psqlrc", "-Atc", text, address).stdout

    def new_database(self):
        name = f"history{next(self.numbers)}"
        self.sql(self.address("postgres"), f"CREATE DATABASE {name}")
        return self.address(name)

    def stop(self):
        self.control("--mode=immediate", "stop")
        shutil.rmtree(self.folder)
