"""Where a captured file's claims go. A namespace is named for a folder, but belongs to the project that captured it."""

from compartmentd.memory import lookup
from compartmentd.memory.call import Call
from compartmentd.memory.namespaces import stem
from compartmentd.memory.types import Memory
from compartmentd.protocol.projects import CAPTURES, OF_PROJECT

NO_REPOSITORY = "0" * 8


def destination(call: Call, asked: str, origin: str) -> tuple[str, tuple[str, ...]]:
    """The namespace for a mirrored file, and the projects that its claims record.

    Only the captures of the caller's own folder record its project: an import does not claim what it reads.
    """
    if not asked.startswith(CAPTURES):
        return asked, ()
    is_own = asked in (call.who.projects or ())
    writing_here = is_own and call.who.agent
    # A file stays where its claims are, so that an edit supersedes them.
    mirrored = call.catalog.find(Memory, lookup.of_origin(origin))
    held = {each.namespace for each in mirrored if each.current and not each.moved}
    for namespace in sorted(held, key=lambda each: (each != asked, each)):
        if namespace.startswith(CAPTURES) and call.access.can_write(namespace):
            if is_own and call.spans(namespace, with_packs=False):
                return namespace, call.projects
            if not writing_here and stem(namespace) == stem(asked):
                return namespace, ()
    if not is_own:
        return asked, ()
    owners = call.catalog.counts.capturing(asked) - {""}
    if owners and not call.is_here(owners):  # another project has had this path, or one with the same slug
        asked = call.target_namespace(asked + OF_PROJECT + (call.projects[0][:8] if call.projects else NO_REPOSITORY))
    return asked, call.projects
