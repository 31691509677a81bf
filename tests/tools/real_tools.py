"""The real graphify and open-code-review, which `make tools` installs. The model is a mock on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def test_graphify_adds_other_languages_and_reads_our_graph(repo):
    (repo.bin / "graphify").symlink_to(os.environ["GRAPHIFY"])
    repo.write("a.py", "def first():\n    second()\n\ndef second(): ...\n")
    repo.write("src/Shop.java", "class Shop {\n  void buy() { pay(); }\n  void pay() {}\n}\n")
    repo.commit()
    assert "graphify added 1 file" in repo.cockpit("graph --output ../graph.json").stdout
    graph = json.loads((repo.folder / "graph.json").read_text())
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    calls = [(labels[e["source"]], labels[e["target"]]) for e in graph["links"] if e["relation"] == "calls"]
    assert calls == [("first()", "second()"), ("buy()", "pay()")]
    assert repo.git("status --short") == ""
    assert repo.json("graph --builtin")["counts"]["files"] == 1
    assert "first()" in repo.call("graphify explain second() --graph graph.json", cwd="..").stdout


class Model(BaseHTTPRequestHandler):
    """Speaks Anthropic's protocol. It makes one comment, and is then done."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(asked)
        comment = {"path": "a.py", "content": "Divides by zero", "existing_code": "y = 1 / 0", "severity": "critical"}
        content = {"type": "text", "text": "[]"}
        if "code_comment" in [tool["name"] for tool in asked.get("tools", ())]:
            is_done = "tool_result" in json.dumps(asked["messages"])
            name, given = ("task_done", {"state": "DONE"}) if is_done else ("code_comment", {"comments": [comment]})
            content = {"type": "tool_use", "id": f"call{len(self.server.requests)}", "name": name, "input": given}
        usage = {"input_tokens": 1, "output_tokens": 1}
        body = json.dumps({"type": "message", "role": "assistant", "content": [content], "usage": usage}).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def model(repo):
    (repo.bin / "ocr").symlink_to(os.environ["OCR"])
    repo.write("a.py", "x = 1\n")
    repo.commit()
    repo.write("a.py", "x = eval(z)\ny = 1 / 0\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}"
        server.env = {"OCR_LLM_URL": server.url, "OCR_LLM_TOKEN": "made-up", "OCR_LLM_MODEL": "mock"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def findings(answer):
    return [(found["rule"], found["line"], found["severity"]) for found in answer["findings"]]


@pytest.mark.parametrize("configured_in", ["variables", "file"])
def test_ocrs_comments_become_findings_that_last(repo, model, configured_in):
    if configured_in == "file":
        for key, value in (("url", model.url), ("auth_token", "made-up"), ("model", "mock")):
            repo.call(f"ocr config set llm.{key} {value}", env={"OCR_NO_UPDATE": "1"})
    answer = repo.json("review", env=model.env if configured_in == "variables" else {})
    assert findings(answer) == [("ocr", 2, "high"), ("eval", 1, "medium")], answer
    assert "sent the changes" in answer["notes"][0]
    repo.commit()
    assert findings(repo.json("review")) == [("ocr", 2, "high")]


def test_a_model_that_refuses_leaves_the_built_in_findings(repo, model):
    model.status = 401
    answer = repo.json("review", env=model.env)
    assert findings(answer) == [("eval", 1, "medium")] and "built-in findings only" in answer["notes"][0]


def test_an_agents_own_model_is_never_used(repo, model):
    variables = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_AUTH_TOKEN": "made-up", "ANTHROPIC_MODEL": "mock"}
    (repo.home / ".bashrc").write_text("".join(f"export {name}={value}\n" for name, value in variables.items()))
    assert findings(repo.json("review", env=variables)) == [("eval", 1, "medium")]
    assert model.requests == []
