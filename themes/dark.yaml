# Calm blues on slate.
version: 1
dark: true
background: "#14171f"
surface: "#1e2330"
selection: "#2b3550"
border: "#3b4358"
text: "#d8dee9"
muted: "#9aa4ba"
primary: "#7fb0ff"
accent: "#c7a4ff"
success: "#8fd694"
warning: "#f0c674"
error: "#ff8b92"
added: "#1b3326"
removed: "#3d2129"
