"""Fits the relevance model, the change model and the cut-offs to `lives/ranking`, and writes them into the package.

The encoder was tuned on other lives, so these meet it as a user's memories will.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from compartmentd.recall.arrays import sigmoid
from compartmentd.recall.ranking import changes
from compartmentd.recall.ranking.models import WEIGHTS, Cutoff, Fitted, Model, likeliest, matrix
from fitting.lives import Life, Question, dated, lives
from fitting.vaults import Vault, crowded, elliptical, keyword_questions, thinned, tiny, unanswered, with_decoys

NOTES = ("chat", "friends", "reading")
MOST_CANDIDATES = 64
SEEDS = 3
# What the cut-offs are set to give on these lives: see `cutoff`.
SEARCH, HOOK, WITH_MAYBE = (0.88, 1.3), (0.955, 0.9), 1.85


class Case(NamedTuple):
    """One question with its candidates."""

    life: Life
    question: Question
    hook: bool
    plain: bool  # the life is as it was written
    signals: np.ndarray
    right: np.ndarray
    stale: np.ndarray
    undecided: np.ndarray


class Pairs(NamedTuple):
    """Memories that are near each other."""

    signals: Tensor
    labels: Tensor  # whether the later replaces the earlier, and whether it repeats it
    columns: list[str]
    lives: list[str]


class Network(nn.Module):
    """As `ranking.models.Model`. The losses keep its correction small, so the weighted sum does most of the work."""

    def __init__(self, signals: Tensor, width: int, outputs: int = 1) -> None:
        super().__init__()
        self.usual, self.spread = signals.mean(0), signals.std(0).clamp(min=0.1)
        self.linear, self.hidden = nn.Linear(signals.shape[1], outputs), nn.Linear(signals.shape[1], width)
        self.correction = nn.Linear(width, outputs, bias=False)
        nn.init.zeros_(self.linear.weight)

    def forward(self, signals: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the part of them that is the correction."""
        signals = (signals - self.usual) / self.spread
        correction = self.correction(self.hidden(F.dropout(signals, 0.05, self.training)).relu())
        return self.linear(signals) + correction, correction

    def model(self, signals: list[str]) -> Model:
        linear, hidden = self.linear.weight / self.spread, self.hidden.weight / self.spread
        tensors = self.usual, linear.T, self.linear.bias - linear @ self.usual
        tensors += hidden.T, self.hidden.bias - hidden @ self.usual, self.correction.weight.T
        return Model(signals, *(np.ascontiguousarray(tensor.detach().numpy()) for tensor in tensors))


def averaged(models: list[Model]) -> Model:
    """One model whose logits are the mean of theirs. Fits from different seeds err in different ways."""
    signals, usual, linear, bias, hidden, hidden_bias, correction = zip(*models, strict=True)
    joined = np.hstack(hidden), np.hstack(hidden_bias), np.vstack(correction) / len(models)
    return Model(signals[0], usual[0], np.mean(linear, 0), np.mean(bias, 0), *joined)


def train(network: Network, count: int, loss_of: Callable[[Tensor], Tensor], epochs: int, batch: int = 128) -> Network:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, epochs * -(-count // batch), pct_start=0.1)
    for _ in range(epochs):
        for chosen in torch.randperm(count).split(batch):
            loss_of(chosen).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return network.eval()


def variants(all_lives: list[Life]) -> Iterator[tuple[Life, bool]]:
    """Each life as written, and in a smaller and a larger vault."""
    rng = random.Random(1)
    shaped = {shape: [life for life in all_lives if life.shape == shape] for shape in (*NOTES, "reference")}
    people = [life for life in all_lives if life.shape not in shaped]
    names = [life.owner.split()[0] for life in people if life.owner and life.owner.isascii()]
    for life in people:
        # Questions on starter facts may come in any life.
        reference = rng.choice(shaped["reference"])
        texts = {memory.id: memory.text for memory in reference.memories}
        asked = [
            replace(
                q,
                kind="reference",
                answers=[texts[each] for each in q.answers],
                project=rng.choice(life.questions).project,
            )
            for q in rng.sample(reference.questions, 12)
        ]
        quiz = [Question(q.text, "none", why="world") for q in rng.sample(rng.choice(shaped["reading"]).questions, 6)]
        yield life, True
        if life.shape == "drill":
            continue
        yield from ((tiny(life, rng), False) for _ in range(4))
        yield unanswered(life, rng), False
        yield with_decoys(life, names, rng), False
        keywords = keyword_questions(life, [other for other in people if other is not life], 10, rng)
        small = thinned(replace(life, questions=life.questions + keywords), rng.uniform(0.1, 0.5), rng)
        yield replace(small, questions=small.questions + asked[:6] + quiz[:2]), False
        large = crowded(life, rng.sample(shaped["friends"], rng.choice([1, 1, 2, 3])))
        yield (
            replace(
                large, questions=rng.sample(life.questions, len(life.questions) // 2) + keywords + asked[6:] + quiz[2:]
            ),
            False,
        )
    for shape in NOTES:
        for life in shaped[shape]:
            others = [other for other in shaped[shape] if other is not life]
            for count in (1, min(len(others), 6)):
                strangers = [q for other in shaped["reading"] if shape != "reading" for q in other.questions]
                strange = [
                    Question(q.text, "none", why="world") for q in rng.sample(strangers, min(len(strangers), 60))
                ]
                told = elliptical(life) if shape == "reading" and count == 1 else life
                yield replace(crowded(told, rng.sample(others, count)), questions=life.questions + strange), False


def cases(all_lives: list[Life]) -> tuple[list[Case], list[str]]:
    rng, found = random.Random(1), []
    for life, plain in variants(all_lives):
        vault = Vault(life)
        for question in life.questions:
            may_hook = question.kind not in ("reference", "past")
            for hook in (
                (False, True)
                if plain and life.shape not in ("drill", "changes")
                else (may_hook and rng.random() < 0.3,)
            ):
                search = vault.index.searching(vault.filter(question.project, hook=hook))
                if weighed := search.weigh(dated(question.text)):
                    names = [vault.names[row] for row in search.table.row.values[weighed.found.slots][:MOST_CANDIDATES]]
                    marked = (
                        np.array([name in each for name in names])
                        for each in (question.answers, life.stale(question), question.related)
                    )
                    signals = matrix(weighed.signals, len(weighed.found.slots))[:MOST_CANDIDATES]
                    found.append(Case(life, question, hook, plain, signals, *marked))
                    columns = list(weighed.signals)
    return found, columns


def padded(arrays: list[np.ndarray]) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.from_numpy(array).float() for array in arrays], batch_first=True)


def fit_order(taught: list[Case], columns: list[str], penalty=0.15, epochs=10, notes=5) -> Model:
    taught = [case for case in taught if case.right.any()]
    signals, right, stale, undecided = (padded([getattr(case, name) for case in taught]) for name in Case._fields[4:])
    present = padded([np.ones(len(case.right)) for case in taught])
    counted = present * (1 - (undecided + stale).clamp(max=1) * (1 - right))
    wrong = present * (1 - right) * (1 - undecided * (1 - stale))
    weights = torch.tensor(
        [notes if case.life.shape in NOTES or case.question.kind == "reference" else 1 for case in taught]
    )

    def fit() -> Model:
        network = Network(signals[present > 0], 32)

        def loss_of(chosen: Tensor) -> Tensor:
            at = chosen, slice(int(present[chosen].sum(1).max()))
            logits, correction = (each[..., 0] for each in network(signals[at]))
            calibration = F.binary_cross_entropy_with_logits(logits, right[at], counted[at], reduction="none").sum(1)
            answers, rivals = (logits.masked_fill(mask[at] == 0, -1e4).logsumexp(1) for mask in (right, wrong))
            loss = F.softplus(rivals - answers) + 0.3 * calibration / right[at].sum(1).sqrt()
            shares = present[at] / present[at].sum(1, keepdim=True)
            variance = ((correction - (correction * shares).sum(1, keepdim=True)) ** 2 * shares).sum(1)
            return (weights[chosen] * (loss + penalty * variance)).mean()

        return train(network, len(taught), loss_of, epochs).model(columns)

    return averaged([fit() for _ in range(SEEDS)])


def fit_flat(signals: Tensor, labels: Tensor, columns: list[str], penalty: float, epochs=10) -> Model:
    def fit() -> Model:
        network = Network(signals, 24, labels.shape[1])

        def loss_of(chosen: Tensor) -> Tensor:
            logits, correction = network(signals[chosen])
            return F.binary_cross_entropy_with_logits(logits, labels[chosen]) + penalty * (correction**2).mean()

        return train(network, len(labels), loss_of, epochs).model(columns)

    return averaged([fit() for _ in range(SEEDS)])


def fit_answered(taught: list[Case], order: Model, penalty=0.01, epochs=10) -> Model:
    signals = np.array([likeliest(case.signals, order.logits(case.signals)[:, 0]) for case in taught], np.float32)
    labels = torch.tensor([[float(case.right.any())] for case in taught])
    return fit_flat(torch.from_numpy(signals), labels, [*order.signals, "best"], penalty, epochs)


def pairs(all_lives: list[Life]) -> Pairs:
    rng, signals, labels, names = random.Random(1), [], [], []
    for whole in all_lives:
        smaller = (
            [] if whole.shape in (*NOTES, "reference") else [thinned(whole, share, rng) for share in (0.6, 0.3, 0.15)]
        )
        for life in (whole, *smaller):
            table = Vault(life, starter=False).index.searching(None).table
            own = ((table.passage.values == 0) & ~table.from_pack.values).nonzero()[0]
            for as_newer in (False, True) if len(own) else ():
                near = changes.pairs_near(table, None, own, own, as_newer=as_newer)
                near = changes.Pairs._make(column[near.newer > near.older] for column in near)
                if len(near.older):
                    columns = changes.signals(table, near)
                    signals.append(matrix(columns, len(near.older)))
                    for older, newer in table.row.values[np.array([near.older, near.newer]).T].tolist():
                        old, new = life.memories[older].id, life.memories[newer]
                        labels.append((old in whole.earlier([new.id, *new.repeats]), old in new.repeats))
                        names.append(life.name)
    return Pairs(torch.from_numpy(np.concatenate(signals)), torch.tensor(labels).float(), list(columns), names)


def cutoff(asked: list[Case], fitted: Fitted, silent: float, extra: float) -> Cutoff:
    """It is silent on this share of the unanswerable questions, and gives this many wrong memories with the others."""
    logits = [fitted.order.logits(case.signals)[:, 0] for case in asked]
    answered = np.array([fitted.chance_of_answer(case.signals, each) for case, each in zip(asked, logits, strict=True)])
    answerable = np.array([bool(case.question.answers) for case in asked])
    bar = float(np.quantile(answered[~answerable], silent))
    wrong = [
        (answered[at] * sigmoid(logits[at]))[~asked[at].right & ~asked[at].stale]
        for at in (answerable & (answered >= bar)).nonzero()[0]
    ]
    return Cutoff(bar, float(np.sort(np.concatenate(wrong))[-round(extra * answerable.sum())]))


def fit(taught: list[Case], columns: list[str], near: Pairs) -> Fitted:
    torch.manual_seed(1)
    order = fit_order(taught, columns)
    change = fit_flat(near.signals, near.labels, near.columns, penalty=0.001)
    fitted = Fitted(order, fit_answered(taught, order), change, Cutoff(0, 0), Cutoff(0, 0), 0)
    usual = [case for case in taught if case.plain and case.life.shape not in ("tastes", "changes", "drill")]
    searches, hooks = ([case for case in usual if case.hook == hook] for hook in (False, True))
    search, hook = cutoff(searches, fitted, *SEARCH), cutoff(hooks, fitted, *HOOK)
    wrong = [sigmoid(order.logits(c.signals)[~c.right & ~c.stale, 0]) for c in searches if c.question.answers]
    maybe = float(np.sort(np.concatenate(wrong))[-round(WITH_MAYBE * len(wrong))])
    return fitted._replace(search=search, hook=hook, maybe=maybe)


def save(fitted: Fitted) -> None:
    arrays = {
        f"{name}.{part}": value
        for name in Fitted._fields[:3]
        for part, value in getattr(fitted, name)._asdict().items()
    }
    np.savez(WEIGHTS, **arrays, search=fitted.search, hook=fitted.hook, maybe=fitted.maybe)


if __name__ == "__main__":
    ranking = list(lives("ranking"))
    save(result := fit(*cases(ranking), pairs(ranking)))
    print(f"search: {result.search}\nhook: {result.hook}\nmaybe: {result.maybe}")
