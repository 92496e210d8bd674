"""The ids by which a stored order records the rules revision that resolved it."""

from rules import revisions
from rules.revisions import RulesRevision

CURRENT_REVISION_ID = str(revisions.CURRENT.number)

# Before revisions were numbered, an order stored no id, and later a hash of the rules' code.
_LEGACY_REVISION_IDS = (None, "aba421922a6e", "3f0be1b75fc0")
_REVISION_BY_ID: dict[str | None, RulesRevision] = {
    **dict.fromkeys(_LEGACY_REVISION_IDS, revisions.FIRST),
    **{str(revision.number): revision for revision in revisions.REVISIONS[1:]},
}


def find_revision(revision_id: str | None) -> RulesRevision | None:
    """Return the revision for `revision_id`, or None if this version does not know it."""
    return _REVISION_BY_ID.get(revision_id)


def is_earlier(revision_id: str | None, other_id: str | None) -> bool:
    """Return whether `revision_id` predates `other_id`. Both must be known ids."""
    oldest_first = list(_REVISION_BY_ID)
    return oldest_first.index(revision_id) < oldest_first.index(other_id)
