"""What "to be" says of its subject."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from athena.facts.claims import Claim, Mention, Relation, Stance
from athena.facts.extraction import lexicon
from athena.facts.extraction.clauses import Time
from athena.facts.extraction.phrases import after, children, has_child, is_proper, lemma, listed
from athena.facts.extraction.rules import IMPLIED, SAID, Saying

if TYPE_CHECKING:
    from spacy.tokens import Token

_ATTITUDES = {
    "interested in": Relation.EXPRESSED_INTEREST,
    "curious about": Relation.EXPRESSED_INTEREST,
    "fascinated by": Relation.EXPRESSED_INTEREST,
    "keen on": Relation.EXPRESSED_INTEREST,
    "passionate about": Relation.LIKES,
    "fond of": Relation.LIKES,
    "fan of": Relation.LIKES,
    "crazy about": Relation.LIKES,
    "obsessed with": Relation.LIKES,
    "afraid of": Relation.DISLIKES,
    "scared of": Relation.DISLIKES,
    "terrified of": Relation.DISLIKES,
    "sick of": Relation.DISLIKES,
    "tired of": Relation.DISLIKES,
    "bad at": Relation.STRUGGLES_WITH,
    "terrible at": Relation.STRUGGLES_WITH,
    "stuck on": Relation.STRUGGLES_WITH,
    "confused by": Relation.STRUGGLES_WITH,
    "friends with": Relation.KNOWS,
    "married to": Relation.KNOWS,
    "engaged to": Relation.KNOWS,
}
ATTITUDE_WORDS = frozenset(phrase.split()[0] for phrase in _ATTITUDES)


def is_role(noun: "Token") -> bool:
    word = lemma(noun)
    return word in lexicon.OCCUPATIONS or (word.endswith(("ist", "ian")) and len(word) > 6)


def is_employer(noun: "Token") -> bool:
    if lemma(noun) in lexicon.WORKPLACES or lemma(noun) in lexicon.SERVICES or is_proper(noun):
        return True
    is_named = noun.pos_ == "NOUN" and not children(noun, "det", "poss", "nummod")
    return is_named and noun.head.lower_ == "at" and lemma(noun) not in lexicon.ABSTRACT_NOUNS


def being(say: Saying) -> Iterator[Claim]:
    verb = say.verb
    complements = [item for first in children(verb, "attr", "acomp") for item in listed(first)]
    for complement in complements:
        yield from attitude(say, complement)
        yield from _trait(say, complement)
    yield from roles(say, children(verb, "attr"), say.state)
    yield from _taste(say, after(verb, "into"))
    if say.clause.time == Time.PRESENT:
        services = [each for each in after(verb, "in") if lemma(each) in lexicon.SERVICES]
        yield from say.claims(Relation.WORKS_AT, services, say.state)
        if not say.clause.is_negated and not has_child(verb, "originally"):
            # Where someone is from is often where they live, but never replaces what they said.
            yield from say.claims(
                Relation.LIVES_IN,
                after(verb, "from")[:1],
                Stance.ADDS,
                only=say.sentence.is_place,
                confidence=IMPLIED,
            )


def roles(say: Saying, nouns: list["Token"], stance: Stance | None) -> Iterator[Claim]:
    for noun in (item for first in nouns for item in listed(first)):
        if not is_role(noun) or children(noun, "poss") or has_child(noun, "such"):
            continue
        own = Stance.RECALLS if has_child(noun, "former", "ex") else stance
        if has_child(noun, "aspiring", "future"):
            continue
        yield from say.claims(Relation.IS_A, [noun], own, only=noun.__eq__)
        if own != Stance.DENIES and lemma(noun) not in ("student", "beginner", "graduate"):
            firms = after(noun, "at", "for", "with") + after(say.verb, "at")
            yield from say.claims(Relation.WORKS_AT, firms[:1], own, only=is_employer)
        for based in (each for each in noun.rights if each.lower_ in ("based", "living")):
            yield from say.claims(Relation.LIVES_IN, after(based, "in"), own, only=is_proper)


def attitude(say: Saying, word: "Token") -> Iterator[Claim]:
    """As in "interested in", where the parser may hang the preposition on the verb."""
    for preposition in [*children(word, "prep", "agent"), *children(say.verb, "prep")]:
        relation = _ATTITUDES.get(f"{word.lower_} {preposition.lower_}")
        things = children(preposition, "pobj", "pcomp")
        if relation == Relation.LIKES:
            yield from _taste(say, things)
        elif relation:
            yield from say.claims(relation, things, say.habit)
    if word.lower_ in ("fan", "lover"):
        yield from _taste(say, children(word, "compound")[-1:])


def _taste(say: Saying, things: list["Token"]) -> Iterator[Claim]:
    if say.habit == Stance.DENIES:
        yield from say.claims(Relation.DISLIKES, things, say.holds)
    else:
        yield from say.claims(Relation.LIKES, things, say.habit)


def _trait(say: Saying, word: "Token") -> Iterator[Claim]:
    if not say.habit:
        return
    if word.lower_ == "allergic":
        for claim in say.claims(Relation.HAS, after(word, "to"), say.habit):
            allergy = Mention(f"allergy to {claim.object.name}")
            yield Claim(say.subject, Relation.HAS, allergy, claim.stance, SAID)
    elif word.lower_ in ("vegan", "vegetarian", "pescatarian"):
        yield Claim(say.subject, Relation.IS_A, Mention(word.lower_), say.habit, SAID)
    elif word.lower_ == "person":
        for adjective in children(word, "amod"):
            yield from _trait(say, adjective)
    elif word.lower_ in lexicon.TRAITS and not children(word, "prep", "ccomp", "xcomp"):
        if word.lower_ not in ("curious", "optimistic") or has_child(word, "naturally", "very"):
            if trait := say.mention(word, Relation.IS_A):
                yield Claim(say.subject, Relation.EXHIBITS, trait, say.habit, IMPLIED)
