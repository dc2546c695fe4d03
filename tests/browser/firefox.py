"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only its own build."""

import contextlib
import itertools
import json
import subprocess

import websocket

# With no look-up of names and no proxy, Firefox reaches no host.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    """Firefox's one tab. `faults` gathers its console errors and uncaught exceptions."""

    def __init__(self, socket):
        self._socket, self._numbers, self.faults = socket, itertools.count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._id = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def _send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, address):
        self._send("browsingContext.navigate", context=self._id, url=address, wait="complete")

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self._id}
        outcome = self._send("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])

    def wait_for(self, expression):
        """The expression's value, once it is true."""
        return self.evaluate(f"""new Promise((done, fail) => {{
            setTimeout(() => fail(Error("it never came true")), 20000);
            (function look(value) {{
                (value = {expression}) ? done(value) : requestAnimationFrame(() => look());
            }})();
        }})""")

    def press(self, keys):
        presses = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self._send("input.performActions", context=self._id, actions=[keyboard])


@contextlib.contextmanager
def open_firefox(program, profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            said = next(line for line in process.stderr if "BiDi listening on" in line)
            process.stderr.close()  # unread, the pipe would fill and stop Firefox
            options = {"timeout": 120, "suppress_origin": True, "http_no_proxy": ["*"]}
            socket = websocket.create_connection(f"{said.split()[-1]}/session", **options)
            with contextlib.closing(socket):
                yield Tab(socket)
        finally:
            process.terminate()
