import json
from collections.abc import Iterator
from typing import Any

from .base import DUMMY_KEY, FINAL_TEXT, Call, Client, Json, Result, sse, text_of


class OpenCode(Client):
    """OpenCode, over the OpenAI Chat Completions API."""

    default_model = "scripted"

    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY},
            "models": {self.model: {"tool_call": True}},
        }
        config = {
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            "autoupdate": False,
            "share": "disabled",
        }
        return ["run", "--model", f"mock/{self.model}", "--title", "drive", prompt], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }

    def native(self, spec: Json) -> tuple[str, Any]:
        path = self.path(spec)
        match spec["tool"]:
            case "write":
                return "write", {"filePath": path, "content": spec["content"]}
            case "edit":
                return "edit", {
                    "filePath": path,
                    "oldString": spec["old"],
                    "newString": spec["new"],
                }
            case "shell":
                where = {"workdir": str(self.repo / spec["workdir"])} if "workdir" in spec else {}
                return "bash", {"command": spec["command"], **where}
            case "read":
                return "read", {"filePath": path}
            case "grep":
                return "grep", {"pattern": spec["pattern"], "path": path}
        raise KeyError(spec["tool"])

    def results(self, request: Json) -> Iterator[Result]:
        for message in request.get("messages", []):
            if message["role"] == "tool":
                yield Result(message["tool_call_id"], text_of(message["content"]))

    def stream(self, request: Json, calls: list[Call]) -> str:
        tool_calls = [
            {
                "index": index,
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.input)},
            }
            for index, call in enumerate(calls)
        ]
        delta: Json = {"tool_calls": tool_calls} if calls else {"content": FINAL_TEXT}
        choices = [
            {"index": 0, "delta": {"role": "assistant", **delta}},
            {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"},
        ]
        return sse([{"choices": [choice]} for choice in choices]) + "data: [DONE]\n\n"
