"""Listing, reading and forgetting imported conversations."""

from compartmentd.errors import InvalidInput
from compartmentd.handlers import replies
from compartmentd.handlers.request import handles
from compartmentd.memory.call import Call
from compartmentd.memory.conversations.transcript import transcript
from compartmentd.memory.conversations.turns import title_of, turns_of
from compartmentd.memory.lookup import View
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Conversation, Memory, Tombstone
from compartmentd.protocol.operations.conversations import Conversations, ListConversations, ListedConversation
from compartmentd.protocol.operations.memories import WholeMemory
from compartmentd.protocol.params import ARCHIVE
from compartmentd.recall.text.folding import fold


@handles(ListConversations)
def list_conversations(call: Call, given: ListConversations) -> Conversations:
    words = fold(given.words).split()

    def is_wanted(each: Conversation) -> bool:
        about = fold(f"{title_of(each)} {each.project} {each.source}") if words else ""
        return all(word in about for word in words)

    wanted = sorted(filter(is_wanted, call.catalog.every(Conversation)), key=lambda each: (each.ended, each.id))
    rows = replies.within_budget(call, map(_listed, reversed(wanted[-given.limit :])))
    replies.audit_read(call, [row.id for row in rows])
    reply = Conversations(results=rows[::-1], left_out=len(wanted) - len(rows))
    return replies.framed(call, reply, has_text=bool(rows))


def _listed(conversation: Conversation) -> ListedConversation:
    turns = turns_of(conversation)
    return ListedConversation(
        id=conversation.id,
        title=title_of(conversation, turns),
        source=conversation.source,
        project=conversation.project,
        first_day=turns[0].day,
        last_day=turns[-1].day,
        turns=len(turns),
    )


def named(call: Call, record_id: str, view: View) -> Conversation | None:
    """By id or unambiguous prefix. None leaves the id to be a memory's."""
    values = list(map(view.value, call.ids_named(record_id))) if call.access.can_read(ARCHIVE) else []
    found = [each for each in values if isinstance(each, Conversation)]
    if found and len(found) + sum(isinstance(each, Memory) and call.sees(each) for each in values) > 1:
        raise InvalidInput("record_id: several ids start so; give more of it")
    return next(iter(found), None)


def whole(call: Call, conversation: Conversation, offset: int) -> WholeMemory:
    """As a memory whose text is the transcript."""
    turns = turns_of(conversation)
    about = {name: getattr(conversation, name) for name in ("id", "created", "author", "source")}
    memory = Memory(**about, text=transcript(turns), discovered=turns[0].day, namespace=ARCHIVE)
    shown = replies.whole(call, memory, offset)
    shown.kind, shown.title, shown.project = "conversation", title_of(conversation, turns), conversation.project or None
    replies.audit_read(call, [conversation.id])
    return replies.framed(call, shown)


def forget(call: Call, transaction: Transaction, conversation: Conversation) -> int:
    """Returns how many turns it had."""
    call.access.require_write(ARCHIVE)
    keys = [turn.key for turn in turns_of(conversation)]
    transaction.erase(conversation.id, Tombstone(at=call.now, turns=b"".join(keys)))
    return len(keys)
