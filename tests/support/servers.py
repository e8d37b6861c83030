"""Servers that a test may stop, start and replicate."""

import os
import subprocess

from prosa.postgres.embedded import EmbeddedPostgres
from tests.support.postgres import free_port


class StoppablePostgres(EmbeddedPostgres):
    def __init__(self):
        super().__init__(port=free_port())

    def run(self, program, *arguments):
        subprocess.run(
            [self.binaries / program, *arguments], check=True, capture_output=True, **self._process_options()
        )

    def stop(self):
        self.run("pg_ctl", "stop", "--pgdata=data", "--mode=fast")

    def start(self):
        # Left to end by itself, the old supervisor would delete the data.
        self._supervisor.kill()
        self._supervisor.communicate()
        self._start()


class HotStandby(StoppablePostgres):
    def __init__(self, primary):
        super().__init__()
        self._primary = primary
        self.binaries, self.password = primary.binaries, primary.password

    def _create_cluster(self):
        if self._account:
            os.chown(self.folder, self._account.pw_uid, self._account.pw_gid)
        self.run("pg_basebackup", "-D", "data", "-R", "-c", "fast", "--no-sync", "-d", self._primary.url())
