from pathlib import Path


def test_a_change_applies_at_once_and_a_bad_one_keeps_the_last_good(home):
    shim, file = home.shim(), Path(f"{home.vault}.config.json")
    assert shim.search("redis port")
    home.run("config", "search_starter_facts", "False")
    assert shim.search("redis port") == []
    assert "max_memory_chars" in home.run("config", "max_memory_char", "9", status=2).stderr
    assert "max_memory_chars" in home.run("config", "set", "max_memory_chars", "-1", status=2).stderr

    file.write_text('{"settings": {"search_starter_fact": true}}')
    assert "search_starter_fact" in home.run("reload", program="compartmentctl", status=2).stderr
    home.run("lock")
    home.unlock()
    assert shim.search("redis port") == []
    assert "search_starter_fact" in shim.call("memory_status")["settings_error"]

    home.kill()
    assert "search_starter_fact" in home.unlock(status=2).stderr
    assert shim.failure("memory_recent").code == "bad_settings"
    home.run("config", "unset", "search_starter_fact")
    file.write_bytes(b'\xef\xbb\xbf{\r\n"settings": {"max_memory_chars": 0}\r\n}\r\n')
    home.unlock()
    shim.store("- with the rule off\n- a list is stored")
    assert "settings_error" not in home.json("status")
    assert home.json("config", "max_memory_chars") == {"settings": {"max_memory_chars": 0}}


def test_a_lone_surrogate_in_the_file_is_refused_and_a_lock_still_answers(home):
    shim = home.shim()
    for settings in ({"keyfile": "\ud800"}, {"half_life_days": {"\udc80": 1}}, {"\ud800": 1}):
        home.configure(**settings)
        assert "surrogate" in shim.call("memory_status")["settings_error"]
    home.configure(keyfile="\ud800")
    assert shim.call("memory_lock") == {"locked": True}
    assert "surrogate" in shim.call("memory_status")["settings_error"]
    home.run("config", "unset", "keyfile")
    assert "settings_error" not in shim.call("memory_status")
