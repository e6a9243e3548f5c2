"""Coverage-guided fuzzing of one parser with atheris. libFuzzer prints the figures and ends the process."""

from pathlib import Path
from random import Random

MAX_INPUT = 16 << 10
MAX_RESIDENT_MB = 768  # with the model and its libraries
HANG_SECONDS = 60


def run(name: str, seconds: int, seed: int, folder: Path) -> None:
    """`folder` gets the corpus, and any input that fails."""
    import atheris

    with atheris.instrument_imports(include=["compartmentd", "compartment_shim"], exclude=["compartmentd.recall"]):
        from tests.campaign.parsers import PARSERS

        parser, corpus = PARSERS[name], folder / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(parser.seeds()):
            (corpus / f"seed-{number}").write_bytes(data)
            parser.feed(data)  # handlers are imported on first use, and must be instrumented too

    def mutate(data: bytes, max_size: int, draw: int) -> bytes:
        return parser.mutate(data, Random(draw))[:max_size] if draw % 2 else atheris.Mutate(data, max_size)

    options = {
        "seed": seed,
        "max_total_time": seconds,
        "max_len": MAX_INPUT,
        "rss_limit_mb": MAX_RESIDENT_MB,
        "timeout": HANG_SECONDS,
        "print_final_stats": 1,
        "artifact_prefix": f"{corpus}-",
    }
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([name, *flags, str(corpus)], parser.feed, custom_mutator=mutate)
    atheris.Fuzz()
