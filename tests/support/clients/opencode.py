import json
from typing import Any

from .base import DUMMY_KEY, Json
from .chat import ChatClient


class OpenCode(ChatClient):
    """OpenCode V1."""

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


class OpenCode2(OpenCode):
    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        args, env = super().launch(url, prompt)
        return [*args, "--standalone", "--auto"], env

    def native(self, spec: Json) -> tuple[str, Any]:
        name, arguments = super().native(spec)
        renamed = {"path" if key == "filePath" else key: value for key, value in arguments.items()}
        return "shell" if name == "bash" else name, renamed
