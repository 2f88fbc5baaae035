# Every text colour is at least 7:1 against its background.
version: 1
dark: true
background: "#000000"
surface: "#141414"
selection: "#002a66"
border: "#d0d0d0"
text: "#ffffff"
muted: "#d0d0d0"
primary: "#5ce1ff"
accent: "#ffb0ff"
success: "#5cff7a"
warning: "#ffee33"
error: "#ffa8a8"
added: "#003311"
removed: "#470000"
