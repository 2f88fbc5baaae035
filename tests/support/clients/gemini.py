import os
from collections.abc import Iterator
from typing import Any

from .base import DUMMY_KEY, FINAL_TEXT, Call, Client, Json, Result, merge_json, sse, text_of


class Gemini(Client):
    """Gemini CLI, over the Gemini streamGenerateContent API."""

    default_model = "gemini-2.5-pro"

    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        merge_json(
            self.home / ".gemini" / "settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
            },
        )
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": DUMMY_KEY}
        if self.trust:
            env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        return ["-p", prompt, "--model", self.model, "--approval-mode", "yolo"], env

    def native(self, spec: Json) -> tuple[str, Any]:
        path = self.path(spec)
        match spec["tool"]:
            case "write":
                return "write_file", {"file_path": path, "content": spec["content"]}
            case "edit":
                return "replace", {
                    "file_path": path,
                    "instruction": "Apply the edit.",
                    "old_string": spec["old"],
                    "new_string": spec["new"],
                }
            case "shell":
                workdir = os.path.relpath(self.repo / spec.get("workdir", "."), self.cwd)
                where = {"dir_path": workdir} if "workdir" in spec else {}
                return "run_shell_command", {"command": spec["command"], **where}
            case "read":
                return "read_file", {"file_path": path}
            case "grep":
                return "grep_search", {"pattern": spec["pattern"], "dir_path": path}
        raise KeyError(spec["tool"])

    def results(self, request: Json) -> Iterator[Result]:
        for content in request.get("contents", []):
            for part in content.get("parts", []):
                if answer := part.get("functionResponse"):
                    body = answer["response"]
                    text = text_of(body.get("error", body.get("output", body)))
                    # The client may prefix the id with the tool's name.
                    yield Result(answer["id"].rpartition("__")[2], text, "error" in body)

    def stream(self, request: Json, calls: list[Call]) -> str:
        parts: list[Json] = [
            {"functionCall": {"id": call.id, "name": call.name, "args": call.input}} for call in calls
        ] or [{"text": FINAL_TEXT}]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return sse([{"candidates": [candidate], "usageMetadata": usage}])
