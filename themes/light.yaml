# Ink on paper.
version: 1
dark: false
background: "#fbfaf7"
surface: "#eeece5"
selection: "#d9e5f8"
border: "#bfbcb2"
text: "#23272f"
muted: "#5c626e"
primary: "#1a56b8"
accent: "#7238b5"
success: "#17692f"
warning: "#845400"
error: "#b3202c"
added: "#ddf3df"
removed: "#fbe2e2"
