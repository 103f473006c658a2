"""What a verb acts on."""

from typing import TYPE_CHECKING

from athena.facts.extraction import lexicon
from athena.facts.extraction.clauses import follows_its_place
from athena.facts.extraction.phrases import (
    after,
    children,
    has_child,
    is_tool,
    lemma,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

_ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "nce", "ing", "ship", "ism", "cy")


def objects_of(verb: "Token") -> list["Token"]:
    """A verb with none shares those of the next, as in "I like and use Go"."""
    found = [each for each in children(verb, "dobj") if each.i > verb.i]
    if not found and (shared := children(verb, "conj")) and shared[0].i == verb.i + 2:
        return objects_of(shared[0])
    return found


def where(verb: "Token") -> list["Token"]:
    """The place in "I live there" or "Oslo, where I live"."""
    is_stranded = any(t.lower_ in ("at", "in", "for") and not t.n_rights for t in verb.rights)
    if follows_its_place(verb):
        return [verb.left_edge.nbor(-1)]
    if verb.dep_ == "relcl" and (has_child(verb, "where") or is_stranded):
        # In "Ohio is the state I live in", the subject is the name.
        if verb.head.dep_ != "attr":
            return [verb.head]
        return [] if children(verb.head.head, "neg") else children(verb.head.head, "nsubj")
    if has_child(verb, "where") and lemma(verb.head) == "be":
        return children(verb.head, "nsubj")
    return [each for each in verb.rights if each.lower_ == "there"]


def from_to(verb: "Token") -> tuple[list["Token"], list["Token"]]:
    hosts = [verb, *(each for each in verb.subtree if each.i > verb.i and each.dep_ != "pcomp")]
    hosts = [each for each in hosts if not _has_verb_between(verb, each)]
    old = [thing for host in hosts for thing in after(host, "from")]
    return old[:1], [thing for host in hosts for thing in after(host, "to", "into")][:1]


def _has_verb_between(verb: "Token", token: "Token") -> bool:
    between = verb.doc[verb.i + 1 : token.i + 1]
    return any(each.pos_ in ("VERB", "AUX") and not is_tool(each) for each in between)


def is_abstract(noun: "Token") -> bool:
    return lemma(noun) in lexicon.ABSTRACT_NOUNS or lemma(noun).endswith(_ABSTRACT_ENDINGS)
