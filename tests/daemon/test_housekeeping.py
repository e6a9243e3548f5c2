import anyio

from compartmentd.daemon import housekeeping, server


def test_the_rounds_go_on_after_a_fault_whose_message_is_not_logged(monkeypatch, caplog):
    rounds, private = [], "Odile earns 91000"

    def make_round(daemon):
        rounds.append(daemon)
        raise RuntimeError(private)

    async def three_rounds():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server._keep_house, None)
            with anyio.fail_after(30):
                while len(rounds) < 3:
                    await anyio.sleep(0.001)
            tasks.cancel_scope.cancel()

    monkeypatch.setattr(housekeeping, "PERIOD_SECONDS", 0)
    monkeypatch.setattr(housekeeping, "make_round", make_round)
    anyio.run(three_rounds)
    assert "RuntimeError" in caplog.text
    assert private not in caplog.text
