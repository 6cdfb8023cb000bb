"""The one rule that resolves a label, as the view `resolved`.

adjudicated > a fact-checker's verdict or an imported label > annotators > presumed from the source.

The view has the columns of `articles`, and:

label, basis  the winning label and what it rests on
topic         the topic that people decided, or else the one that came with the row
fake_kind     null while the label is authentic, whoever decided that
conflict      'verdict', 'imported' or 'presumed' when annotators contradict such a label, 'tie' when
              they could not decide, 'merge' when a merged workspace has another label, text or field, or
              differs on dropping the row; null once that is decided
usable        the text may enter splits: not dropped, not waiting for its claim, not an augmented copy
settled       the label may enter splits
stage         how far the row has come: a code of `curate.schemas.stages`

A generated row follows its first ancestor's label, and is dropped with it.
"""

from curate.schemas import stages
from curate.schemas.labels import AUTHENTIC
from curate.schemas.reasons import GIVEN_LABELS_DIFFER, RULINGS_DIFFER

_LABEL = """CASE
    WHEN lead.seq IS NOT NULL THEN lead.value
    WHEN origin.given_basis IN ('verdict', 'imported') THEN origin.given_label
    ELSE coalesce(crowd.value, origin.given_label)
END"""
_SETTLED = """label IS NOT NULL AND conflict IS NOT 'merge'
    AND NOT (conflict IS NOT NULL AND basis IN ('annotators', 'presumed'))"""
_MERGE_CONFLICTS = f"SELECT seq FROM referrals WHERE reason IN ('{RULINGS_DIFFER}', '{GIVEN_LABELS_DIFFER}')"
_CONTESTED_DROPS = "SELECT seq FROM open_conflicts WHERE field = 'dropped'"
RESOLVED_VIEW = f"""
CREATE TEMP VIEW resolved AS
SELECT *,
    dropped IS NULL AND hold IS NULL AND kind != 'copy' AS usable,
    {_SETTLED} AS settled,
    CASE
        WHEN dropped IS NOT NULL AND seq NOT IN ({_CONTESTED_DROPS}) THEN '{stages.DROPPED}'
        WHEN kind = 'copy' THEN '{stages.AUGMENTED}'
        WHEN hold IS NOT NULL THEN '{stages.HELD}'
        WHEN {_SETTLED} THEN '{stages.READY}'
        WHEN conflict IS NOT NULL THEN '{stages.DISPUTED}'
        ELSE '{stages.UNLABELLED}'
    END AS stage
FROM (
    SELECT a.seq, a.id, a.source, a.kind, a.outlet, a.url, a.lang, a.published,
        iif({_LABEL} IS '{AUTHENTIC}', NULL, a.fake_kind) AS fake_kind,
        a.rating, a.pinned_split, a.batch, a.parent_id, a.method, a.model, a.seed, a.revision,
        origin.given_label, origin.given_basis,
        coalesce(a.dropped, origin.dropped) AS dropped,
        CASE WHEN corrected.headline IS NULL THEN a.hold END AS hold,
        CASE
            WHEN lead_topic.seq IS NOT NULL THEN lead_topic.value
            ELSE coalesce(crowd_topic.value, origin.topic)
        END AS topic,
        {_LABEL} AS label,
        CASE
            WHEN lead.seq IS NOT NULL THEN 'adjudicated'
            WHEN origin.given_basis IN ('verdict', 'imported') THEN origin.given_basis
            WHEN crowd.value IS NOT NULL THEN 'annotators'
            ELSE origin.given_basis
        END AS basis,
        CASE
            WHEN a.seq IN (SELECT seq FROM open_conflicts) THEN 'merge'
            WHEN a.origin_seq IN (SELECT seq FROM open_conflicts) THEN 'merge'
            WHEN lead.seq IS NOT NULL THEN NULL
            WHEN origin.seq IN ({_MERGE_CONFLICTS}) THEN 'merge'
            WHEN crowd.seq IS NULL THEN NULL
            WHEN crowd.value IS NULL THEN 'tie'
            WHEN crowd.value != origin.given_label THEN origin.given_basis
        END AS conflict
    FROM articles AS a
    LEFT JOIN articles AS origin ON origin.seq = coalesce(a.origin_seq, a.seq)
    LEFT JOIN corrections AS corrected ON corrected.seq = a.seq
    LEFT JOIN decisions AS lead
        ON (lead.seq, lead.field, lead.basis) = (origin.seq, 'label', 'adjudicated') AND lead.is_current
    LEFT JOIN decisions AS crowd
        ON (crowd.seq, crowd.field, crowd.basis) = (origin.seq, 'label', 'annotators') AND crowd.is_current
    LEFT JOIN decisions AS lead_topic
        ON (lead_topic.seq, lead_topic.field, lead_topic.basis) = (origin.seq, 'topic', 'adjudicated')
        AND lead_topic.is_current
    LEFT JOIN decisions AS crowd_topic
        ON (crowd_topic.seq, crowd_topic.field, crowd_topic.basis) = (origin.seq, 'topic', 'annotators')
        AND crowd_topic.is_current
)
"""
