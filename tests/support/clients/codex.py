import json
import os
import shlex
import time
from collections.abc import Iterator
from typing import Any

from .base import DUMMY_KEY, FINAL_TEXT, Call, Client, Json, Result, sse, text_of


class Codex(Client):
    """Codex, over the OpenAI Responses API.

    Its default model reaches tools only from JavaScript given to `exec` ("code mode"),
    so calls are wrapped when that tool is offered. `--model gpt-5.5` calls them directly.
    """

    default_model = ""

    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        config = self.home / ".codex" / "drive.config.toml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n"
            "[features]\nplugins = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\n'
            'env_key = "MOCK_API_KEY"\nwire_api = "responses"\n'
        )
        args = ["exec", "--profile", "drive", "--sandbox", "workspace-write"]
        if self.model:
            args += ["--model", self.model]
        if self.trust:
            args += ["--trust", "--dangerously-bypass-hook-trust"]
        return [*args, prompt], {"MOCK_API_KEY": DUMMY_KEY}

    def is_agent_turn(self, request: Json) -> bool:
        return any(holder.get("tools") for holder in (request, *request["input"]))

    def native(self, spec: Json) -> tuple[str, Any]:
        def marked(mark: str, text: str) -> str:
            return "".join(f"{mark}{line}\n" for line in text.splitlines())

        def patch(body: str) -> tuple[str, Any]:
            return "apply_patch", f"*** Begin Patch\n{body}*** End Patch\n"

        path = os.path.relpath(self.path(spec), self.cwd)
        match spec["tool"]:
            case "write":
                return patch(f"*** Add File: {path}\n{marked('+', spec['content'])}")
            case "edit":
                hunk = marked("-", spec["old"]) + marked("+", spec["new"])
                return patch(f"*** Update File: {path}\n@@\n{hunk}")
            case "shell":
                where = {"workdir": str(self.repo / spec["workdir"])} if "workdir" in spec else {}
                return "exec_command", {"cmd": spec["command"], **where}
            case "read":
                return "exec_command", {"cmd": shlex.join(["cat", path])}
            case "grep":
                return "exec_command", {"cmd": shlex.join(["rg", "-n", spec["pattern"], path])}
        raise KeyError(spec["tool"])

    def results(self, request: Json) -> Iterator[Result]:
        for item in request.get("input", []):
            if item.get("type") in ("function_call_output", "custom_tool_call_output"):
                yield Result(item["call_id"], text_of(item["output"]))

    def stream(self, request: Json, calls: list[Call]) -> str:
        code_mode = any(
            tool.get("name") == "exec"
            for holder in (request, *request["input"])
            for group in holder.get("tools", [])
            for tool in group.get("tools", [group])
        )
        items: list[Json] = []
        for call in calls:
            name, value = call.name, call.input
            if code_mode and call.tool != "raw":
                name, value = "exec", f"text(await tools.{name}({json.dumps(value)}))"
            item = {"call_id": call.id, "name": name}
            if isinstance(value, str):
                items.append({"type": "custom_tool_call", "input": value, **item})
            else:
                items.append({"type": "function_call", "arguments": json.dumps(value), **item})
        if not items:
            content = [{"type": "output_text", "text": FINAL_TEXT}]
            items.append({"type": "message", "role": "assistant", "content": content})
        response = {"id": f"resp_{time.time_ns()}"}
        return sse(
            [
                {"type": "response.created", "response": response},
                *({"type": "response.output_item.done", "item": item} for item in items),
                {"type": "response.completed", "response": response},
            ]
        )
