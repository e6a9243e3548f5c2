import json
import shutil

from harness import Home

FACTS = ["A bilby is a burrowing marsupial", "An axolotl regrows its limbs"]


def test_a_pack_is_signed_installed_carried_and_removed(home):
    (home.path / "zoo.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in FACTS))
    key = home.json("pack", "build", "zoo.jsonl")["signer"]
    signed = (home.path / "zoo.pack").read_bytes()
    (home.path / "altered.pack").write_bytes(signed.replace(b"limbs", b"lambs"))
    assert "not a trusted key" in home.run("pack", "install", "zoo.pack", status=13).stderr
    assert "altered" in home.run("pack", "install", "altered.pack", "--trusted-key", key, status=13).stderr
    assert "not a pack" in home.run("pack", "install", "zoo.jsonl", "--trusted-key", key, status=13).stderr

    shim = home.shim()
    home.run("pack", "install", "zoo.pack", "--trusted-key", key)
    assert (shim.search("bilby"), shim.recent()) == (FACTS[:1], [])
    for query in ("axolotl", "default port of Redis"):
        shim.call("memory_forget", record_id=shim.call("memory_search", query=query)["results"][0]["id"])
    redis = shim.search("default port of Redis", top_k=3)
    home.run("pack", "install", "zoo.pack", "--trusted-key", key)
    assert [pack["name"] for pack in home.json("pack", "list")["packs"]] == ["starter", "zoo"]
    home.run("pack", "export", "zoo", "copy.pack")
    assert (home.path / "copy.pack").read_bytes() == signed

    with Home() as elsewhere:
        elsewhere.vault.parent.mkdir()
        shutil.copy(home.vault, elsewhere.vault)
        elsewhere.unlock()
        there = elsewhere.shim()
        assert there.search("", namespace="packs/zoo") == FACTS[:1]
        assert there.search("default port of Redis", top_k=3) == redis
        elsewhere.configure(include_packs_in_search=False)
        assert there.search("bilby") == []

    home.run("pack", "remove", "zoo")
    assert shim.search("bilby") == []
    home.run("pack", "remove", "zoo", status=6)
