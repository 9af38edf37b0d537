"""A real IPython kernel, driven as a notebook drives it."""

import os
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

PATIENCE = 300  # seconds


@dataclass
class Output:
    shown: list[str] = field(default_factory=list)  # the lines of what was displayed
    html: str = ""
    stdout: str = ""
    stderr: str = ""
    result: str = ""
    error: str = ""

    @property
    def codes(self):
        return [line.split()[1] for line in self.shown]


class Kernel:
    def __init__(self, folder):
        environment = os.environ | {"IPYTHONDIR": str(folder / ".ipython")}
        self.manager, self.client = start_new_kernel(PATIENCE, cwd=folder, env=environment)

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, code, cell=None):
        """`cell` is the id of the cell in the notebook."""
        content = {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        self.client.shell_channel.send(request)
        output = Output()
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                self.client.get_shell_msg(timeout=PATIENCE)
                return output
            if kind == "stream":
                setattr(output, content["name"], getattr(output, content["name"]) + content["text"])
            elif kind == "error":
                output.error = "\n".join(content["traceback"])
            elif kind == "display_data":
                output.shown += content["data"]["text/plain"].split("\n")
            elif kind == "execute_result":
                output.result = content["data"]["text/plain"]
            output.html += content.get("data", {}).get("text/html", "")
