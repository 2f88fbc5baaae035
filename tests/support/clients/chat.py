import json
from collections.abc import Iterator

from .base import FINAL_TEXT, Call, Client, Json, Result, sse, text_of


class ChatClient(Client):
    """A client that speaks the OpenAI Chat Completions API."""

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
