"""What a person uses: the command line, the Textual app and the demo."""
