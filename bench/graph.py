"""The code graph, against graphify and against ten times the code."""

import shutil

from scene import NewScene, Scene
from timing import Report, Timed, race

HEAD = '''"""Part {n} of the program."""

import json

from app.p{near_package}.m{near} import Store{near}, load_{near}_0
from app.p{far_package} import m{far}

'''
CLASS = '''
class Store{n}:
    """Keeps rows by key."""

    def __init__(self, other: Store{near}):
        self.other, self.rows = other, {{}}
'''
METHOD = """
    def put_{k}(self, key, value):
        if key not in self.rows:
            self.rows[key] = self.other.put_{next}(key, value)
        return self.put_{next}(key[1:], [item * 2 for item in value])
"""
FUNCTION = '''

def load_{n}_{k}(path, limit=10):
    """Read some rows."""
    with open(path) as file:
        rows = [json.loads(line) for line in file if line.strip()]
    store = Store{n}(load_{near}_0(path))
    for number, row in enumerate(rows[:limit]):
        store.put_{k}(str(number), row["values"])
    return store if rows else m{far}.load_{far}_{next}(path, limit - 1)
'''


def program(scene: Scene, files: int) -> Scene:
    """Packages of twenty files, each of 150 lines and 20 definitions, that mostly use their neighbours."""
    for n in range(files):
        near, far = n // 20 * 20 + (n + 1) % 20, (n * 7 + 3) % files
        names = {"n": n, "near": near, "far": far, "near_package": near // 20, "far_package": far // 20}
        members = [part.format(k=k, next=(k + 1) % 9, **names) for part in (METHOD, FUNCTION) for k in range(9)]
        text = "".join([HEAD.format(**names), CLASS.format(**names), *members])
        scene.write(f"app/p{n // 20}/m{n}.py", text + f'\n\nNAME = "m{n}"\n')
    scene.commit()
    return scene


def cold(scene: Scene, command: str, proof: str, cache: str) -> Timed:
    return Timed(scene, command, proof, prepare=lambda _: shutil.rmtree(scene.root / cache, ignore_errors=True))


def edited(scene: Scene, command: str, proof: str) -> Timed:
    source = (scene.root / (path := "app/p0/m0.py")).read_text()
    return Timed(scene, command, proof, prepare=lambda n: scene.write(path, f"{source}\ndef new_{n}():\n    pass\n"))


def code_graph(new: NewScene, report: Report) -> None:
    ours, theirs, large = program(new(), 300), program(new(), 300), program(new(), 3000)
    first, peer = cold(ours, "cockpit graph", "300 files", ".cockpit"), cold(theirs, *PEER, "graphify-out")
    tenfold = cold(large, "cockpit graph", "3,000 files", ".cockpit")
    race([first, peer, tenfold], 3, warm_up=False)
    report.ratio("`graph`, 300 files and 45,000 lines", first, peer, "`graphify update`", 0.25)
    report.ratio("`graph`, ten times the code", tenfold, first, "300 files", 12)
    report.amount("`graph`, ten times the code: memory", tenfold.megabytes, "MB", 1024)
    again, peer = edited(ours, "cockpit graph", "6,301 nodes"), edited(theirs, *PEER)
    race([again, peer], 3, warm_up=False)
    report.ratio("`graph`, after one edit", again, peer, "`graphify update`", 0.1)


PEER = ("graphify update .", "Rebuilt")
GROUPS = (code_graph,)
