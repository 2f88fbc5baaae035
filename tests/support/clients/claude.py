import json
import time
from collections.abc import Iterator
from typing import Any

from .base import DUMMY_KEY, FINAL_TEXT, Call, Client, Json, Result, sse, text_of


class Claude(Client):
    """Claude Code, over the Anthropic Messages API."""

    default_model = "sonnet"

    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        args = ["-p", prompt, "--model", self.model, "--permission-mode", "acceptEdits"]
        args += ["--allowedTools", "Bash,Write,Edit,Read,Grep,Glob"]
        return args, {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def native(self, spec: Json) -> tuple[str, Any]:
        path = self.path(spec)
        match spec["tool"]:
            case "write":
                return "Write", {"file_path": path, "content": spec["content"]}
            case "edit":
                return "Edit", {
                    "file_path": path,
                    "old_string": spec["old"],
                    "new_string": spec["new"],
                }
            case "shell":
                return "Bash", {"command": spec["command"]}
            case "read":
                return "Read", {"file_path": path}
            case "grep":
                return "Grep", {"pattern": spec["pattern"], "path": path, "output_mode": "content"}
        raise KeyError(spec["tool"])

    def results(self, request: Json) -> Iterator[Result]:
        for message in request.get("messages", []):
            for block in message["content"]:
                if isinstance(block, dict) and block.get("type") == "tool_result":
                    text = text_of(block.get("content", ""))
                    yield Result(block["tool_use_id"], text, bool(block.get("is_error")))

    def stream(self, request: Json, calls: list[Call]) -> str:
        blocks: list[tuple[Json, Json]] = [
            (
                {"type": "tool_use", "id": call.id, "name": call.name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(call.input)},
            )
            for call in calls
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": FINAL_TEXT})]
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"msg_{time.time_ns()}",
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": [],
            "usage": usage,
        }
        events: list[Json] = [{"type": "message_start", "message": message}]
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        events += [
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]
        return sse(events)
