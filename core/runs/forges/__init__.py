"""Clients for GitHub, GitLab and Gitea/Forgejo, behind one interface."""
