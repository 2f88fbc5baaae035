# Blue, yellow and orange, so that nothing rests on telling red from green.
version: 1
dark: true
background: "#16181c"
surface: "#22252b"
selection: "#30353f"
border: "#474c57"
text: "#e6e6e6"
muted: "#a0a5ae"
primary: "#c4cfff"
accent: "#e3a5cb"
success: "#62bdf2"
warning: "#f0e442"
error: "#ff9147"
added: "#14304a"
removed: "#472810"
