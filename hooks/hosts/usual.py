"""Tool names that mean the same on every host that has them. An adapter's own table comes first.

Hosts rename their tools and borrow each other's, and a writing tool that is not known is only checked afterwards.
"""

from .tools import PATH, Delete, Edit, Patch, Read, Search, Shell, Tool, Write, named

TOOLS: dict[str, Tool] = {
    **named("Write create_file write_file write_to_file", Write()),
    **named("Edit MultiEdit SearchReplace StrReplace search_replace str_replace edit_file", Edit()),
    **named("NotebookEdit EditNotebook", Edit(("notebook_path", "target_notebook", *PATH))),
    **named("Delete DeleteFile delete_file", Delete()),
    **named("apply_patch ApplyPatch", Patch()),
    **named("Bash PowerShell Shell RunCommand run_command run_in_terminal", Shell()),
    **named("Read read_file", Read()),
    **named("Grep grep_code", Search()),
    **named("Glob LS List list_dir search_file", Search(names_only=True)),
}
