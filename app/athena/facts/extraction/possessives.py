"""What "my" takes for granted: "my dog", "my sister Ana", "my favorite band"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from athena.facts.claims import Claim, EntityKind, Mention, Relation, Stance
from athena.facts.extraction import lexicon
from athena.facts.extraction.clauses import Clause, Time, clause_of, is_supposed
from athena.facts.extraction.copulas import is_employer
from athena.facts.extraction.phrases import (
    Sentence,
    after,
    children,
    given_name,
    has_child,
    is_proper,
    is_tool,
    lemma,
    name_of,
)
from athena.facts.extraction.referents import Referents, person
from athena.facts.extraction.rules import IMPLIED, SAID, Saying

if TYPE_CHECKING:
    from spacy.tokens import Token

_NOT_NOW = ("old", "former", "late", "ex", "first", "last", "previous", "future", "dream", "next")
_PARTING = ("sell", "lose", "die", "pass", "miss", "total", "close", "donate", "steal")
_EVERYONE_HAS = lexicon.words("mother mom mum father dad grandma grandmother grandpa grandfather")
_FAVORITES = ("favorite", "hobby", "passion", "pastime")


def possessed(sentence: Sentence, noun: "Token", referents: Referents) -> Iterator[Claim]:
    owner = referents.owner(sentence, noun) if noun.pos_ != "PRON" else None
    if not owner or is_supposed(noun):
        return
    say = Saying(sentence, Clause(noun, None, Time.PRESENT, False, False, False), owner, referents)
    word = lemma(noun)
    if word in _FAVORITES or has_child(noun, "favorite"):
        if noun.dep_ != "amod":
            yield from _favorite(say, noun)
    elif word in lexicon.PEOPLE:
        yield from acquaintance(say, noun)
    elif has_child(noun, *_NOT_NOW) or lemma(noun.head) in _PARTING:
        return
    elif word == "home":
        yield from say.claims(
            Relation.LIVES_IN,
            after(noun, "in"),
            Stance.ADDS,
            only=sentence.is_place,
            confidence=IMPLIED,
        )
    elif word in lexicon.BELONGINGS and (noun.dep_ != "compound" or _precedes_name(noun)):
        yield from _belonging(say, noun)
    elif word in ("job", "shift", "internship"):
        if lemma(noun.head) not in ("quit", "leave"):
            firms = after(noun, "at") + [
                t for t in after(noun, "in") if lemma(t) in lexicon.WORKPLACES
            ]
            yield from say.claims(Relation.WORKS_AT, firms, Stance.AFFIRMS, only=is_employer)
    elif word == "employer":
        for clause, firm in _equals(noun):
            yield from replace(say, clause=clause).claims(Relation.WORKS_AT, [firm], _now(clause))
    elif word == "stack":
        for clause, tool in _equals(noun):
            yield from say.claims(Relation.USES, [tool], _now(clause), only=is_tool)


def _precedes_name(noun: "Token") -> bool:
    return bool(given_name(noun)) or (lemma(noun) in lexicon.PETS and is_proper(noun.head))


def _is_addressed(name: "Token") -> bool:
    """As in "Thanks, Ana, my sister is fine"."""
    return name.i > 0 and name.nbor(-1).text == ","


def _now(clause: Clause) -> Stance | None:
    if clause.time in (Time.PAST, Time.FORMER):
        return None
    return Stance.DENIES if clause.is_negated else Stance.AFFIRMS


def _equals(noun: "Token") -> Iterator[tuple[Clause, "Token"]]:
    """The other side of "X is Y", from either side."""
    if noun.dep_ == "pobj" and noun.head.lower_ == "of" and noun.head.head.lower_ == "one":
        noun = noun.head.head
    if lemma(noun.head) in ("be", "include") and (clause := clause_of(noun.head)):
        if noun.dep_ == "nsubj":
            for other in children(noun.head, "attr", "acomp", "xcomp", "dobj")[:1]:
                yield clause, other
        elif noun.dep_ in ("attr", "acomp") and clause.subject:
            yield clause, clause.subject


def _favorite(say: Saying, noun: "Token") -> Iterator[Claim]:
    relation = (
        Relation.DISLIKES if any(t.lower_ == "least" for t in noun.subtree) else Relation.LIKES
    )
    if lemma(noun) in ("part", "memory", "moment"):
        return
    for clause, thing in _equals(noun):
        yield from say.claims(relation, [thing], _now(clause))
    yield from say.claims(relation, children(noun, "appos")[:1], Stance.AFFIRMS)


def acquaintance(say: Saying, noun: "Token") -> Iterator[Claim]:
    names = [(Stance.AFFIRMS, named)] if (named := given_name(noun)) else []
    if (
        noun.dep_ == "appos"
        and noun.head.dep_ in ("nsubj", "dobj", "pobj")
        and lemma(noun) != "family"
        and person(say.sentence, noun.head)
        and not _is_addressed(noun.head)
    ):
        names.append((Stance.AFFIRMS, noun.head))
    for clause, other in _equals(noun):
        if _now(clause) == Stance.AFFIRMS and person(say.sentence, other):
            names.append((Stance.AFFIRMS, other))
    names += [(Stance.AFFIRMS, name) for name in _stated_name(noun)]
    role = name_of(noun)
    is_current = not has_child(noun, *_NOT_NOW) and lemma(noun.head) not in _PARTING
    for stance, named in names:
        if someone := say.mention(named, Relation.KNOWS):
            yield Claim(say.subject, Relation.KNOWS, someone, stance, SAID)
            if role and is_current and noun.tag_ != "NNS":
                yield Claim(someone, Relation.IS_A, Mention(role), stance, SAID)
    if not names and role and is_current and lemma(noun) in lexicon.FAMILY - _EVERYONE_HAS:
        relative = Mention(role, EntityKind.IDENTITY)
        yield Claim(say.subject, Relation.HAS, relative, Stance.AFFIRMS, IMPLIED)


def _stated_name(noun: "Token") -> list["Token"]:
    """As in "my dog's name is Rex" and "my dog is called Rex"."""
    if noun.dep_ == "poss" and noun.head.lower_ == "name":
        return [other for clause, other in _equals(noun.head) if _now(clause) == Stance.AFFIRMS]
    return children(noun.head, "oprd") if lemma(noun.head) in ("name", "call") else []


def _belonging(say: Saying, noun: "Token") -> Iterator[Claim]:
    if thing := say.mention(noun, Relation.HAS):
        yield Claim(say.subject, Relation.HAS, thing, Stance.AFFIRMS, IMPLIED)
        yield from named_pet(say.subject, noun)


def named_pet(owner: Mention, noun: "Token") -> Iterator[Claim]:
    names = [given_name(noun), *_stated_name(noun)]
    kind = name_of(noun)
    for named in names:
        if lemma(noun) in lexicon.PETS and kind and named and is_proper(named):
            if name := name_of(named):
                pet = Mention(name, EntityKind.IDENTITY)
                yield Claim(owner, Relation.HAS, pet, Stance.AFFIRMS, SAID)
                yield Claim(pet, Relation.IS_A, Mention(kind), Stance.AFFIRMS, SAID)
