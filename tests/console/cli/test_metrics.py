def test_metrics_count_what_the_real_hooks_did(project):
    assert project.json("metrics")["hook_load"]["value"] == "unknown"
    project.steward("init", "--host", "claude", "--writable", "src/")
    for path in ("src/a", "src/b.py", "src/c", "docs/a"):
        project.write_tool(path)
    found = project.json("metrics", "--since", "1h")
    assert [found[name]["value"] for name in ("hook_load", "hook_execution", "block_rate")] == [100, 100, 25]
    assert "block_rate\t25%\t1 of 4\tfalling" in project.steward("metrics").stdout


def test_a_wrong_time_is_wrong_usage(project):
    assert "not a time" in project.steward("metrics", "--since", "lately", code=2).stderr
