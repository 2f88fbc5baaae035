from typing import Any

from .base import Json
from .chat import ChatClient


class Copilot(ChatClient):
    """Copilot CLI, offline, with a provider of its user's own."""

    default_model = "scripted"

    def launch(self, url: str, prompt: str) -> tuple[list[str], dict[str, str]]:
        trust = {"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true"} if self.trust else {}
        return ["-p", prompt, "--allow-all-tools", "--allow-all-paths"], {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": self.model,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            **trust,
        }

    def native(self, spec: Json) -> tuple[str, Any]:
        path = self.path(spec)
        match spec["tool"]:
            case "write":
                return "create", {"path": path, "file_text": spec["content"]}
            case "edit":
                return "edit", {"path": path, "old_str": spec["old"], "new_str": spec["new"]}
            case "shell":
                return "bash", {"command": spec["command"], "description": "Run it"}
            case "read":
                return "view", {"path": path}
            case "grep":
                return "grep", {"pattern": spec["pattern"], "paths": path}
        raise KeyError(spec["tool"])
