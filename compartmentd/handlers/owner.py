"""Who "I" and "the user" are taken to be."""

from compartmentd.errors import InvalidInput
from compartmentd.handlers.memories import store_one
from compartmentd.handlers.request import handles
from compartmentd.memory import intake
from compartmentd.memory.call import Call
from compartmentd.memory.placing import new_memory
from compartmentd.memory.transaction import Transaction
from compartmentd.protocol.operations.memories import Fact
from compartmentd.protocol.operations.owner import GetOwner, Owner, SetOwner
from compartmentd.recall.ranking.people import OR, OWNER_TAG, OWNER_TEXT
from compartmentd.recall.text.people import name_term


@handles(GetOwner)
def get_owner(call: Call, _: GetOwner) -> Owner:
    return _owner(call)


@handles(SetOwner)
def set_owner(call: Call, given: SetOwner) -> Owner:
    names = [" ".join(name.split()) for name in given.names]
    if not all(map(name_term, names)):
        raise InvalidInput("names: each needs a word that can be searched for")
    fact = Fact(
        text=OWNER_TEXT + OR.join(names),
        source="compartment owner",
        tags=[OWNER_TAG],
        importance=1.0,
        scope="everywhere",
    )
    item = call.admit(new_memory(call, call.new_id(), fact, call.target_namespace(None)))
    intake.embed([item], call.catalog.featurizer)

    def plan(transaction: Transaction) -> None:
        kept = store_one(call, transaction, item, ()).id if names else None
        rows = call.catalog.index.select(call.filter(call.volunteered(), tags=[OWNER_TAG]))
        for earlier in call.catalog.memories_at(rows.tolist()):
            if earlier.id != kept and transaction.value(earlier.id):
                transaction.forget(earlier)

    call.write("store" if names else "forget", plan)
    return _owner(call)


def _owner(call: Call) -> Owner:
    names, stated = call.catalog.index.owner(call.filter(call.volunteered()))
    return Owner(names=names, stated=stated)
