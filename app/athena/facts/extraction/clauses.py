"""Which clauses of a sentence their author vouches for, and for what time."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from athena.facts.extraction.lexicon import PRAISE, SCORN, words
from athena.facts.extraction.phrases import children, has_child, lemma

if TYPE_CHECKING:
    from spacy.tokens import Token

_CONDITIONS = words("if unless whether until once suppose provided assuming lest whenever")
_REASONS = words("because since although though as cause cuz but so while")
_DOUBTS = words("""
    maybe perhaps possibly hopefully supposedly allegedly almost someday tomorrow soon eventually
    hardly barely rarely seldom ideally
""")
_MODALS = words("will 'll wo would 'd could should might may must shall can ca")
# What follows one of these is someone's word, thought or wish.
_REPORTING = words("""
    say tell claim think believe guess suppose assume imagine pretend wish hope dream doubt wonder
    ask hear read write bet seem sound look feel suggest recommend insist expect want need ensure
    make let lie joke deny fear worry suspect argue state mention report predict reckon mean see
    check verify confirm show prove decide plan like love prefer act swear text figure consider
""")
_VOUCHING = words("know remember note realize realise forget")
_BEGINNING = words("start begin continue keep")
_SAVOURING = words("love like enjoy hate")
_CEASING = words("stop quit cease")


class Time(Enum):
    PRESENT = auto()
    PERFECT = auto()
    PAST = auto()
    FORMER = auto()  # "used to"


@dataclass(frozen=True, slots=True)
class Clause:
    verb: "Token"
    subject: "Token | None"
    time: Time
    is_negated: bool
    is_ongoing: bool  # "is building", "started building"
    is_added: bool  # "also"


def clause_of(verb: "Token") -> Clause | None:
    """The clause of this verb, if it is asserted."""
    if verb.dep_ == "xcomp":
        return _governed(verb)
    if verb.dep_ == "aux":
        # The parser may take "love" in "I love swimming" for an auxiliary.
        inner = clause_of(verb.head) if verb.lower_ in _SAVOURING else None
        return inner and replace(inner, verb=verb, is_ongoing=False)
    if (
        verb.lower_ in ("working", "living")
        and verb.dep_ == "advcl"
        and not children(verb, "nsubj", "mark", "aux")
    ):
        # As in "I earn well working for Acme".
        outer = clause_of(verb.head)
        is_now = outer and outer.time == Time.PRESENT and not outer.is_negated
        is_wanted = lemma(verb.head) in _REPORTING or has_child(verb, "when")
        return (
            replace(outer, verb=verb, is_added=True) if outer and is_now and not is_wanted else None
        )
    if not is_asserted(verb):
        return None
    finite = _finite(verb)
    helpers = children(finite, "aux", "auxpass")
    is_negated = _is_negated(verb) or (finite != verb and _shares_negation(verb))
    if any(each.lower_ in _MODALS or each.lower_ == "to" for each in helpers):
        is_able = all(each.lower_ in ("can", "ca") for each in helpers)
        if not (is_able and is_negated and lemma(verb) in ("stand", "bear")) and not is_picky(verb):
            return None
    if any(each.lower_ in _DOUBTS or _is_ahead(each) for each in verb.children):
        return None
    first = helpers[0] if helpers else verb
    if first.tag_ == "VBD" or (not helpers and verb.tag_ == "VBN"):
        time = Time.PAST
    else:
        time = Time.PERFECT if helpers and first.lower_ in ("have", "has", "'ve") else Time.PRESENT
    if has_child(verb, "formerly", "previously", "once") and time != Time.PRESENT:
        time = Time.FORMER
    is_added = has_child(verb, "also", "too", "additionally") or any(
        each.lower_ == "well" and has_child(each, "as") for each in verb.rights
    )
    return Clause(verb, _subject(verb), time, is_negated, verb.tag_ == "VBG", is_added)


def is_picky(verb: "Token") -> bool:
    """ "I'll eat anything but olives" tells of today."""
    rest = [each.lower_ for each in verb.doc[verb.i + 1 : verb.i + 3]]
    return (
        len(rest) == 2
        and rest[0] in ("anything", "everything")
        and rest[1] in ("but", "except")
        and lemma(verb) in ("eat", "drink", "like", "love")
    )


def _governed(verb: "Token") -> Clause | None:
    """The inner verb of "used to live", "started using" or "stopped using"."""
    outer = clause_of(verb.head)
    if not outer or outer.is_negated:
        return None
    word = lemma(verb.head)
    if verb.head.lower_ == "used" and not children(verb.head, "auxpass"):
        return Clause(verb, outer.subject, Time.FORMER, False, False, outer.is_added)
    is_decided = word in ("decide", "choose") and lemma(verb) == "use"
    if word in _BEGINNING or is_decided:
        return Clause(verb, outer.subject, Time.PRESENT, _is_negated(verb), True, outer.is_added)
    if word in _CEASING and verb.tag_ == "VBG":
        return Clause(verb, outer.subject, Time.PRESENT, True, False, False)
    if word in _SAVOURING and verb.tag_ == "VBG" and lemma(verb) in ("live", "be", "work"):
        # Whoever loves living in Oslo lives there.
        return Clause(verb, outer.subject, outer.time, False, False, True)
    if (
        verb.head.lower_ in ("done", "finished")
        and verb.lower_ == "working"
        and has_child(verb.head, "just")
    ):
        return Clause(verb, outer.subject, Time.PRESENT, False, False, True)
    is_at_it = outer.is_ongoing and outer.time != Time.PAST
    if word == "try" and is_at_it and lemma(verb) in ("build", "learn", "implement", "develop"):
        return Clause(verb, outer.subject, Time.PRESENT, False, True, outer.is_added)
    return None


def is_asserted(verb: "Token") -> bool:
    if _is_conditional(verb) or _is_inverted(verb):
        return False
    head, marks = verb.head, {each.lower_ for each in children(verb, "mark")}
    if follows_its_place(verb):
        return not is_supposed(verb)
    is_cleft = has_child(verb, "where") or (has_child(verb, "what") and lemma(verb) in _SAVOURING)
    if is_cleft and lemma(head) == "be" and verb.dep_ in ("ccomp", "advcl"):
        return is_asserted(head) and not _is_negated(head)
    match verb.dep_:
        case "ROOT":
            return not any(_is_hearsay(each) for each in children(verb, "parataxis"))
        case "conj" if children(verb, "nsubj", "nsubjpass") and head.dep_ == "ROOT":
            return not _is_conditional(head) and not _reports(head)
        case "conj" | "parataxis" | "dep":
            return is_asserted(_verb_above(verb))
        case "advcl":
            is_purpose = "so" in marks and ("that" in marks or has_child(verb, *_MODALS, "to"))
            is_plain = not marks and not any(each.tag_ == "WRB" for each in verb.children)
            if has_child(verb, "when") and verb.tag_ == "VBD":
                return head.tag_ == "VBD" and is_asserted(head)
            has_subject = bool(children(verb, "nsubj", "nsubjpass"))
            return has_subject and (is_plain or bool(marks & _REASONS)) and not is_purpose
        case "ccomp" if verb.i < head.i:  # two sentences with a comma between them
            return not _is_hearsay(head)
        case "ccomp":
            if _is_own_opinion(verb):
                return is_asserted(head)
            if any(each.tag_ in ("WRB", "WP", "WDT") for each in verb.children):
                return False
            if lemma(head) in _VOUCHING:
                return not _is_negated(head) and is_asserted(head)
            is_run_on = not marks and head.pos_ in ("VERB", "AUX") and not _is_negated(head)
            return is_run_on and lemma(head) not in _REPORTING and is_asserted(head)
        case "relcl":
            return not is_supposed(verb) and (
                has_child(verb, "where") or is_asserted(_verb_above(verb))
            )
    return False


def follows_its_place(verb: "Token") -> bool:
    """As in "visit Oslo where I live"."""
    where = verb.left_edge
    if where.lower_ != "where" or not where.i or verb.dep_ != "advcl" or verb.tag_ != "VBP":
        return False
    return where.nbor(-1).pos_ in ("NOUN", "PROPN") and where.nbor(-1).dep_ in ("dobj", "pobj")


def is_supposed(token: "Token") -> bool:
    """Whether the token is inside a condition, a wish or someone's words."""
    return any(
        _is_conditional(verb)
        or lemma(verb) in ("wish", "imagine", "pretend", "dream")
        or (verb.dep_ == "ccomp" and lemma(verb.head) in ("say", "claim", "tell"))
        for verb in token.ancestors
    )


def _verb_above(token: "Token") -> "Token":
    verbs = (each for each in token.ancestors if each.pos_ in ("VERB", "AUX"))
    above = next(verbs, token.sent.root)
    while above.dep_ == "xcomp" and children(token, "nsubj", "nsubjpass"):
        above = above.head
    return above


def _is_own_opinion(verb: "Token") -> bool:
    """To think that olives are gross is to find them so."""
    is_thought = verb.head.lower_ == "think" and verb.head.tag_ == "VBP"
    return is_thought and has_child(verb.head, "i") and has_child(verb, *SCORN, *PRAISE)


def _reports(verb: "Token") -> bool:
    has_content = any(each.i > verb.i for each in children(verb, "ccomp"))
    return has_content and lemma(verb) in ("say", "claim", "wish", "hope", "tell", "dream")


def _is_hearsay(verb: "Token") -> bool:
    """As in "…, she said"."""
    is_bare = not any(each.dep_ in ("ccomp", "prep", "xcomp") for each in verb.rights)
    return is_bare and lemma(verb) in ("say", "claim", "wish", "hope", "joke", "write")


def _is_conditional(verb: "Token") -> bool:
    return any(
        mark.lower_ in _CONDITIONS
        for clause in (verb, *children(verb, "advcl"))
        for mark in children(clause, "mark")
    )


def _is_inverted(verb: "Token") -> bool:
    """A question, with or without its mark."""
    subjects = children(verb, "nsubj", "nsubjpass")
    helpers = children(verb, "aux", "auxpass") or ([verb] if lemma(verb) == "be" else [])
    if any(each.tag_ in ("WRB", "WP") for each in verb.lefts) and verb.dep_ == "ROOT":
        return True
    return bool(subjects and helpers) and helpers[0].i < subjects[0].i


def _is_ahead(token: "Token") -> bool:
    return token.dep_ == "npadvmod" and has_child(token, "next")


def _is_negated(verb: "Token") -> bool:
    limits = (each for each in verb.children if each.lower_ in ("only", "just") and each.i)
    if any(each.nbor(-1).lower_ == "not" for each in limits):
        return False
    return any(
        each.dep_ == "neg"
        or each.lower_ in ("never", "neither")
        or (each.lower_ == "longer" and has_child(each, "no"))
        for each in verb.children
        if not _is_contrast(each)
    )


def _is_contrast(word: "Token") -> bool:
    """The "not" of "in Berlin, not Paris" denies only what follows it."""
    return word.i > word.head.i and word.nbor(-1).lower_ in (",", "but", "and", ";")


def _shares_negation(verb: "Token") -> bool:
    return has_child(verb.head, "or", "nor") and _is_negated(verb.head)


def _finite(verb: "Token") -> "Token":
    """The verb whose auxiliaries hold for this one, as "will" does in "will move and work"."""
    while (
        verb.dep_ == "conj"
        and verb.tag_ in ("VB", "VBG", "VBN")
        and not children(verb, "nsubj", "nsubjpass", "aux")
    ):
        verb = verb.head
    return verb


def _subject(verb: "Token") -> "Token | None":
    if subjects := children(verb, "nsubj", "nsubjpass"):
        is_relative = verb.dep_ == "relcl" and subjects[-1].lower_ in ("who", "which")
        return verb.head if is_relative else subjects[-1]
    return _subject(verb.head) if verb.dep_ == "conj" else None
