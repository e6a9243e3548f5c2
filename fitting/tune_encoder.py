"""Tunes the bundled encoder on the lives in `lives/encoder`, and writes the change to `models/tuning.npz`.

The change is a low-rank addition to each weight matrix, and heads that give a text's traits and the owner's name.
"""

import argparse
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn
from torch.nn import functional as F

from compartmentd.recall.model.encoder import END, SENSE_BITS, START, UNKNOWN, kept_count
from compartmentd.recall.model.traits import Asks, Says
from compartmentd.recall.text.folding import unaccented
from fitting.lives import Life, Memory, Question, dated, lives
from models.build import fetch
from models.checkpoint import Checkpoint

OUT = Path(__file__).parents[1] / "models/tuning.npz"
LINEARS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
MAX_TOKENS = 96
SHARPNESS = 30  # cosines to logits
SORTS = {"who": Says.WHO, "rule": Says.RULE, "pref": Says.TASTE, "fact": Says.FACT, "plan": Says.PLAN, "log": Says.LOG}
KINDS = {"me": Asks.ME, "hop": Asks.ME, "task": Asks.TASK, "project": Asks.PROJECT, "past": Asks.PAST}
KINDS |= {"time": Asks.TIME, "about": Asks.ALL, "chat": Asks.CHAT, "order": Asks.CHORE, "world": Asks.WORLD}
UNLABELLED = -100
KEEP = 0.3  # the weight of staying like the untuned encoder
SHARE = 0.8  # of the change that is kept. Going part of the way loses less of what the lives never touch
HEADS = ("traits.", "names.", "senses.", "weights.")


class Network(nn.Module):
    """The encoder. A batch's texts lie end to end, and are padded only for attention."""

    def __init__(self, checkpoint: Checkpoint, rank: int) -> None:
        super().__init__()
        self.checkpoint, self.config = checkpoint, checkpoint.config
        self.words = torch.from_numpy(checkpoint["embeddings.word_embeddings.weight"])
        self.positions = torch.from_numpy(
            checkpoint.positions + checkpoint["embeddings.token_type_embeddings.weight"][0]
        )
        self.frozen: dict[str, Tensor] = {}
        self.changes = nn.ParameterDict()
        for layer in range(self.config["num_hidden_layers"]):
            for name in (f"encoder.layer.{layer}.{each}" for each in LINEARS):
                outputs, inputs = self.weight(f"{name}.weight").shape
                self.changes[_key(f"{name}.down")] = torch.randn(rank, inputs) / inputs**0.5
                self.changes[_key(f"{name}.up")] = torch.zeros(outputs, rank)
        width = self.config["hidden_size"]
        self.traits, self.names = nn.Linear(2 * width, len(Says) + len(Asks)), nn.Linear(width, 1)
        self.senses, self.weights = nn.Linear(width, SENSE_BITS), nn.Linear(width, 1)
        self.bars = nn.Parameter(torch.tensor([0.6, 1.1]))  # the score of "nothing answers", without and with senses

    def weight(self, name: str) -> Tensor:
        if name not in self.frozen:
            self.frozen[name] = torch.from_numpy(self.checkpoint[name])
        return self.frozen[name]

    def linear(self, name: str, state: Tensor) -> Tensor:
        change = F.linear(F.linear(state, self.changes[_key(f"{name}.down")]), self.changes[_key(f"{name}.up")])
        return F.linear(state, self.weight(f"{name}.weight"), self.weight(f"{name}.bias")) + change

    def norm(self, name: str, state: Tensor) -> Tensor:
        gain, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return F.layer_norm(state, gain.shape, gain, bias, self.config["layer_norm_eps"])

    def forward(self, texts: list[list[int]]) -> tuple[Tensor, Tensor, Tensor]:
        """Each text's unit vector and traits, and each token's state before the last layer."""
        lengths = torch.tensor([len(text) for text in texts])
        starts, owners = lengths.cumsum(0) - lengths, torch.arange(len(texts)).repeat_interleave(lengths)
        tokens = torch.tensor([token for text in texts for token in text])
        state = self.norm("embeddings", self.words[tokens] + self.positions[torch.arange(len(tokens)) - starts[owners]])
        layers = self.config["num_hidden_layers"]
        for layer in range(layers - 1):
            state = self.layer(f"encoder.layer.{layer}", state, state, starts, lengths)
        pooled = self.layer(f"encoder.layer.{layers - 1}", state[starts], state, starts, lengths)
        mean = torch.zeros_like(pooled).index_add(0, owners, state) / lengths[:, None]
        return F.normalize(pooled), self.traits(torch.cat([pooled, mean], 1)), state

    def layer(self, name: str, asking: Tensor, state: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
        """`asking` is `state`, or its first tokens. The texts come shortest first."""
        heads = self.config["num_attention_heads"]
        query = self.linear(f"{name}.attention.self.query", asking)
        pairs = torch.cat([self.linear(f"{name}.attention.self.{part}", state) for part in ("key", "value")], 1)
        sizes, counts = (each.tolist() for each in lengths.unique_consecutive(return_counts=True))
        spans = [size * count for size, count in zip(sizes, counts, strict=True)]
        attended = []
        for asked, held, count in zip(
            query.split(spans if asking is state else counts), pairs.split(spans), counts, strict=True
        ):
            parts = (
                each.unflatten(0, (count, -1)).unflatten(2, (heads, -1)).transpose(1, 2)
                for each in (asked, *held.chunk(2, 1))
            )
            attended.append(F.scaled_dot_product_attention(*parts).transpose(1, 2).reshape(asked.shape))
        state = self.norm(
            f"{name}.attention.output", self.linear(f"{name}.attention.output.dense", torch.cat(attended)) + asking
        )
        widened = F.gelu(self.linear(f"{name}.intermediate.dense", state))
        return self.norm(f"{name}.output", self.linear(f"{name}.output.dense", widened) + state)

    def save(self, path: Path) -> None:
        arrays = {
            key.replace("/", "."): value * (SHARE if key.endswith("up") else 1) for key, value in self.changes.items()
        }
        arrays |= {name: value for name, value in self.named_parameters() if name.startswith(HEADS)}
        np.savez(path, **{name: value.detach().numpy().astype(np.float16) for name, value in arrays.items()})


def _key(name: str) -> str:
    return name.replace(".", "/")


@dataclass
class Text:
    tokens: list[int]
    names_owner: list[bool]


class Reader:
    def __init__(self, folder: Path) -> None:
        self.pieces = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))

    def text(self, text: str, owner: str | None = None) -> Text:
        tokens = [piece + 1 if piece else UNKNOWN for piece in self.pieces.encode(text)[:MAX_TOKENS]]
        pieces = self.pieces.encode(text, out_type=str)[:MAX_TOKENS]
        named = {
            at for found in _spelling(owner).finditer("".join(pieces).replace("▁", " ")) for at in range(*found.span())
        }
        ends = np.cumsum([len(piece) for piece in pieces]).tolist()
        return Text([START, *tokens, END], [False, *(end - 1 in named for end in ends), False])


def _spelling(owner: str | None) -> re.Pattern[str]:
    words = re.findall(r"[^\W\d_]{2,}", owner or "")
    spellings = [
        rf"\b{word}\b" if word[0].isupper() else f"{word[0]}?{word[1:]}" if len(word) > 2 else word for word in words
    ]
    return re.compile("|".join(spellings) or "(?!)")


def says(life: Life, memory: Memory) -> list[float]:
    """NaN where the labels do not tell."""
    traits = [float(SORTS[memory.sort] == trait) for trait in Says]
    has_projects = any(each.project for each in life.memories)
    traits[Says.GENERAL] = memory.general if memory.project else 1 if has_projects or life.shape == "tastes" else np.nan
    traits[Says.CHANGE] = bool(memory.replaces or memory.supersedes)
    if life.shape in ("chat", "friends"):  # these tell of others than the user, and mark no change
        traits[Says.WHO] = traits[Says.TASTE] = traits[Says.CHANGE] = np.nan
    return traits


def asks(life: Life, question: Question) -> int:
    if life.shape in ("reading", "reference"):
        return Asks.WORLD
    if question.kind in ("across", "change") or question.why == "near":  # any of several kinds
        return UNLABELLED
    if life.shape in ("chat", "friends") and question.kind == "hop":
        return Asks.FACT
    return KINDS.get(question.why or question.kind, Asks.FACT)


def matches(life: Life, question: Question) -> tuple[list[bool], list[bool]]:
    """Which memories answer, and which do not. A stale answer or another project's is neither: it means the same."""
    answers = set(question.answers)
    later = {memory.id for memory in life.memories if answers & {*memory.replaces, *memory.supersedes, *memory.repeats}}
    undecided = {*question.related, *life.earlier(question.answers), *later}
    if question.project:
        undecided |= {m.id for m in life.memories if m.project not in (None, question.project) and not m.general}
    return [m.id in answers for m in life.memories], [m.id not in answers | undecided for m in life.memories]


def contrast(logits: Tensor, right: Tensor, wrong: Tensor) -> Tensor:
    """For each row, the mean loss of choosing each right one over all the wrong ones."""
    rivals = logits.masked_fill(~wrong, -1e4).logsumexp(1, keepdim=True)
    return (F.softplus(rivals - logits) * right).sum(1) / right.sum(1).clamp(min=1)


def as_typed(text: str, rng: random.Random) -> str:
    text = unaccented(text) if rng.random() < 0.05 and text[0] < "\u0250" else text
    return rng.choice([text, text, text.lower().rstrip("?."), text[0].upper() + text[1:]])


class Encoded(NamedTuple):
    """A life's memories, and then its questions."""

    vectors: Tensor
    traits: Tensor
    states: list[Tensor]  # of each text's own tokens
    name_loss: Tensor


def encoded(network: Network, reader: Reader, life: Life, rng: random.Random) -> Encoded:
    texts = [reader.text(dated(memory.text).removesuffix("."), life.owner) for memory in life.memories]
    texts += [reader.text(as_typed(dated(question.text), rng), life.owner) for question in life.questions]
    order = sorted(range(len(texts)), key=lambda at: len(texts[at].tokens))
    vectors, traits, states = network([texts[at].tokens for at in order])
    named = torch.tensor([flag for at in order for flag in texts[at].names_owner], dtype=torch.float32)
    name_loss = F.binary_cross_entropy_with_logits(network.names(states)[:, 0], named)
    back, each = torch.tensor(order).argsort(), states.split([len(texts[at].tokens) for at in order])
    return Encoded(vectors[back], traits[back], [each[at][1:-1] for at in back.tolist()], name_loss)


def sense_matches(network: Network, questions: list[Tensor], memories: list[Tensor]) -> Tensor:
    """For each question and memory, how nearly the memory holds the sense of each token, as a weighted mean."""
    lengths = torch.tensor([len(each) for each in memories])
    held = nn.utils.rnn.pad_sequence(memories, batch_first=True)
    weights = network.weights(held)[..., 0].masked_fill(torch.arange(held.shape[1]) >= lengths[:, None], -1e4)
    counts = torch.tensor([kept_count(length) for length in lengths.tolist()])
    best = weights.topk(int(counts.max())).indices
    best = torch.where(torch.arange(best.shape[1]) < counts[:, None], best, best[:, :1])
    senses = F.normalize(network.senses(held.gather(1, best[..., None].expand(-1, -1, held.shape[2]))), dim=2)
    bits = senses + (senses.sign() / SENSE_BITS**0.5 - senses).detach()  # as they are stored, but with a gradient
    asked = torch.cat(questions)
    nearest = (F.normalize(network.senses(asked)) @ bits.flatten(0, 1).T).unflatten(1, bits.shape[:2]).amax(2)
    owners = torch.arange(len(questions)).repeat_interleave(torch.tensor([len(each) for each in questions]))
    shares = F.one_hot(owners).T * network.weights(asked).sigmoid().T
    return shares @ nearest / shares.sum(1, keepdim=True)


def loss_of(network: Network, reader: Reader, life: Life, untuned: Tensor, rng: random.Random) -> Tensor:
    vectors, traits, states, name_loss = encoded(network, reader, life, rng)
    count = len(life.memories)
    memories, questions = vectors[:count], vectors[count:]

    right, wrong = (torch.tensor(each) for each in zip(*(matches(life, q) for q in life.questions), strict=True))
    weights = torch.tensor([0.3 if question.kind in ("time", "hop") else 1.0 for question in life.questions])

    def answering(logits: Tensor) -> Tensor:
        over_bar = (F.softplus(-logits) * right).sum(1) / right.sum(1).clamp(min=1)
        under_bar = F.softplus(logits.masked_fill(~wrong, -1e4).logsumexp(1)) * ~right.any(1)
        return (weights * (contrast(logits, right, wrong) + 0.5 * over_bar + under_bar)).mean()

    cosines, senses = questions @ memories.T, sense_matches(network, states[count:], states[:count])
    logits = SHARPNESS * (cosines - network.bars[0])
    loss = 0.6 * answering(logits) + 0.6 * answering(SHARPNESS / 2 * (cosines + 1.5 * senses - network.bars[1]))

    # A memory lies nearest to those that it replaces or repeats.
    links = [{*life.earlier([memory.id]), *memory.repeats} for memory in life.memories]
    linked = torch.tensor([[other.id in each for other in life.memories] for each in links])
    linked = linked | linked.T
    if linked.any():
        near = contrast(SHARPNESS * memories @ memories.T, linked, ~linked & ~torch.eye(count, dtype=torch.bool))
        loss = loss + 0.3 * near[linked.any(1)].mean()

    said = torch.tensor([says(life, memory) for memory in life.memories], dtype=torch.float32)
    known = ~said.isnan()
    loss = loss + 2 * F.binary_cross_entropy_with_logits(traits[:count, : len(Says)][known], said[known])
    asked = torch.tensor([asks(life, question) for question in life.questions])
    loss = loss + 0.4 * F.cross_entropy(traits[count:, len(Says) :], asked, ignore_index=UNLABELLED)

    # The untuned encoder knows far more than the lives can teach. Keep how it ranks the memories for each question.
    theirs = (SHARPNESS * untuned[count:] @ untuned[:count].T).softmax(1)
    drift = F.kl_div(logits.log_softmax(1), theirs, reduction="batchmean")
    if life.shape in ("reading", "reference"):
        drift = 3 * drift + 20 * (1 - (vectors * untuned).sum(1)).mean()
    return loss + 3 * name_loss + KEEP * drift


def tune(network: Network, reader: Reader, taught: list[Life], epochs: int, rate: float):
    """Yields the mean loss after each epoch."""
    rng = random.Random(1)
    with torch.no_grad():
        untuned = {life.name: encoded(network, reader, life, rng).vectors for life in taught}
        # Senses start as a random rotation of the states, centred and scaled.
        states = torch.cat(
            [each for life in taught[:: len(taught) // 8] for each in encoded(network, reader, life, rng).states]
        )
        nn.init.orthogonal_(network.senses.weight).mul_(2 / states.std(0))
        network.senses.bias.copy_(-network.senses.weight @ states.mean(0))
    heads = [value for name, value in network.named_parameters() if name.startswith(HEADS)]
    groups = [
        {"params": network.changes.parameters()},
        {"params": heads},
        {"params": [network.bars], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        [rate, 5e-3, 5e-3],
        epochs * len(taught),
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for _ in range(epochs):
        losses = []
        for life in rng.sample(taught, len(taught)):
            loss = loss_of(network, reader, life, untuned[life.name], rng)
            loss.backward()
            nn.utils.clip_grad_norm_(network.changes.parameters(), 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(loss.item())
        yield sum(losses) / len(losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--rank", type=int, default=16)
    options = parser.parse_args()
    torch.manual_seed(1)
    source = fetch("encoder")
    network = Network(Checkpoint(source), options.rank)
    for loss in tune(network, Reader(source), list(lives("encoder")), options.epochs, options.rate):
        print(f"loss {loss:.3f}", flush=True)
    network.save(OUT)


if __name__ == "__main__":
    main()
