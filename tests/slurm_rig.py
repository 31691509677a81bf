"""A real Slurm of one node, on loopback, with all its files in a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rig import require, wait_for

SETTINGS = """ClusterName=t SlurmctldHost={host}(127.0.0.1) SlurmctldPort={ports[0]} SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny AuthType=auth/munge AuthInfo=socket={dir}/munge.sock SlurmUser=root
StateSaveLocation={dir}/state SlurmdSpoolDir={dir}/spool SlurmctldPidFile={dir}/c.pid SlurmdPidFile={dir}/d.pid
ProctrackType=proctrack/linuxproc TaskPlugin=task/none SelectType=select/cons_tres SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides MpiDefault=none SchedulerParameters=batch_sched_delay=0,sched_interval=1"""
NODES = """
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=10 RealMemory=4000
PartitionName=p Nodes=n1 Default=YES State=UP
"""


@contextmanager
def cluster():
    """Gives the variables that lead to it."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    require(os.geteuid() == 0 and all(shutil.which(n, path=path) for n in ("slurmd", "munged")), "Slurm, and root")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-"))
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            ports = [one.getsockname()[1], other.getsockname()[1]]
        settings = "\n".join(SETTINGS.split()) + NODES
        Path(folder, "conf").write_text(settings.format(host=socket.gethostname(), ports=ports, dir=folder))
        Path(folder, "key").write_bytes(os.urandom(64))
        env = {"PATH": path, "HOME": folder, "SLURM_CONF": f"{folder}/conf"}

        def start(*command):
            daemon = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        def ask(*command):
            return subprocess.run(command, env=env, capture_output=True, text=True).stdout

        files = (f"--{name}-file={folder}/{name}" for name in ("key", "pid", "log", "seed"))
        start("munged", "-f", "-F", f"--socket={folder}/munge.sock", *files)
        wait_for(Path(folder, "munge.sock").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "n1")
        wait_for(lambda: "idle" in ask("sinfo", "-h"), 60)
        stack.callback(lambda: wait_for(lambda: not ask("scancel", "-p", "p") + ask("squeue", "-h"), 60))
        yield {"SLURM_CONF": env["SLURM_CONF"]}
