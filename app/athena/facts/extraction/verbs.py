"""What each verb says of its subject."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from athena.facts.claims import Claim, Relation, Stance
from athena.facts.extraction import lexicon
from athena.facts.extraction.clauses import Time
from athena.facts.extraction.copulas import (
    being,
    is_employer,
    is_role,
    residence,
    roles,
    workplace_in,
)
from athena.facts.extraction.phrases import (
    after,
    children,
    given_name,
    has_child,
    is_proper,
    is_tool,
    lemma,
    listed,
)
from athena.facts.extraction.possessives import acquaintance, named_pet
from athena.facts.extraction.referents import person
from athena.facts.extraction.rules import IMPLIED, Rule, Saying

if TYPE_CHECKING:
    from spacy.tokens import Token

_ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "nce", "ing", "ship", "ism", "cy")


def _objects(verb: "Token") -> list["Token"]:
    """A verb with none shares those of the next, as in "I like and use Go"."""
    found = [each for each in children(verb, "dobj") if each.i > verb.i]
    if not found and (shared := children(verb, "conj")) and shared[0].i == verb.i + 2:
        return _objects(shared[0])
    return found


def _where(verb: "Token") -> list["Token"]:
    """The place in "I live there" or "Oslo, where I live"."""
    is_stranded = any(t.lower_ in ("at", "in", "for") and not t.n_rights for t in verb.rights)
    if verb.dep_ == "relcl" and (has_child(verb, "where") or is_stranded):
        return [verb.head]
    return [each for each in verb.rights if each.lower_ == "there"]


def _lasting(say: Saying) -> Stance | None:
    """ "I have lived in Oslo" holds now only with "since" or "for"."""
    clause = say.clause
    if clause.time == Time.PERFECT and not (clause.is_ongoing or clause.is_negated):
        return (
            say.state
            if any(t.lower_ in ("since", "for", "all") for t in say.verb.subtree)
            else None
        )
    return say.state


def _live(say: Saying) -> Iterator[Claim]:
    verb = say.verb
    spots = after(verb, "in", "on", "at") + _where(verb)
    spots += [place for each in verb.rights for place in after(each, "in")]
    spots += [place for spot in spots for place in after(spot, "in", "of")]
    named = [spot for spot in spots if is_proper(spot) or spot.lower_ == "there"]
    if not named:
        named = [each for each in after(verb, "in") if _is_bare(each)]
    if named:
        yield from residence(say, named[0], _lasting(say))
    else:
        # A kind of home doesn't replace the town that it is in.
        stance = Stance.ADDS if say.state == Stance.AFFIRMS else say.state
        yield from say.claims(Relation.LIVES_IN, spots[:1], stance, only=_is_dwelling)


def _is_bare(noun: "Token") -> bool:
    """A name in lower case has no article."""
    figurative = ("fear", "hope", "peace", "denial", "poverty", "harmony", "pain", "town", "luxury")
    return not children(noun, "det", "poss") and noun.lower_ not in figurative


def _is_dwelling(noun: "Token") -> bool:
    settings = ("city", "town", "village", "suburb", "countryside", "country", "mountain")
    return lemma(noun) in lexicon.HOMES or lemma(noun) in settings


def _from_to(verb: "Token") -> tuple[list["Token"], list["Token"]]:
    hosts = [verb, *(each for each in verb.subtree if each.i > verb.i and each.dep_ != "pcomp")]
    hosts = [each for each in hosts if not _has_verb_between(verb, each)]
    old = [thing for host in hosts for thing in after(host, "from")]
    return old[:1], [thing for host in hosts for thing in after(host, "to", "into")][:1]


def _has_verb_between(verb: "Token", token: "Token") -> bool:
    between = verb.doc[verb.i + 1 : token.i + 1]
    return any(each.pos_ in ("VERB", "AUX") and not is_tool(each) for each in between)


def _move(say: Saying) -> Iterator[Claim]:
    old, new = _from_to(say.verb)
    if any(map(is_tool, old + new)):
        yield from _switch(say)
    elif say.has_happened and not _objects(say.verb) and not has_child(say.verb, "on"):
        new = new or after(say.verb, "in") or _where(say.verb)
        yield from say.claims(Relation.LIVES_IN, old, Stance.RECALLS, only=is_proper)
        yield from say.claims(
            Relation.LIVES_IN,
            new,
            say.holds,
            only=lambda it: is_proper(it) or it.lower_ == "there" or say.sentence.is_place(it),
        )


def _switch(say: Saying) -> Iterator[Claim]:
    if say.has_happened:
        old, new = _from_to(say.verb)
        if lemma(say.verb) == "replace":
            old = _objects(say.verb)
            new = [each for host in (say.verb, *old) for each in after(host, "with", "by")]
        is_job = any(lemma(each) in ("job", "company", "employer") for each in _objects(say.verb))
        relation = Relation.WORKS_AT if is_job else Relation.USES
        only = is_proper if is_job else _is_usable
        yield from say.claims(relation, old, Stance.RECALLS, only=only)
        yield from say.claims(relation, new, say.holds, only=only)


def _work(say: Saying) -> Iterator[Claim]:
    verb = say.verb
    if has_child(verb, "out"):
        return
    titles = after(verb, "as")
    hosts = [verb, *titles, *children(verb, "dobj", "npadvmod", "advmod")]
    prepositions = ("at",) if after(verb, "on") else ("at", "for")
    firms = [each for host in hosts for each in after(host, *prepositions)] + _where(verb)
    inside = [each for host in hosts for each in after(host, "in")]
    firms += [each for place in inside for each in after(place, "at", "for")]
    firms += [each for each in inside if lemma(each) in lexicon.WORKPLACES | lexicon.SERVICES]
    firms = [each for each in firms if is_employer(each) or each.lower_ == "there"]
    titles += [each for firm in firms for each in after(firm, "as")]
    is_recent = has_child(verb, "today", "yesterday", "late")
    stance = None if is_recent and say.clause.time == Time.PAST else _lasting(say)
    yield from say.claims(
        Relation.WORKS_AT,
        firms[:1],
        stance,
        only=lambda it: it.lower_ == "there" or is_employer(it),
    )
    yield from say.claims(Relation.IS_A, titles, stance)
    for title in titles if not firms else ():
        yield from workplace_in(say, title, stance)
    yield from _making(say, after(verb, "on"), say.habit)
    partners = after(verb, "with", "in")
    yield from say.claims(Relation.USES, partners, say.habit, only=is_tool)
    if say.habit != Stance.DENIES:
        yield from say.claims(
            Relation.KNOWS, after(verb, "with"), say.habit, only=lambda it: _is_person(say, it)
        )


def _is_person(say: Saying, token: "Token") -> bool:
    return bool(person(say.sentence, token)) and say.sentence.label(token) == "PERSON"


def _join(say: Saying) -> Iterator[Claim]:
    def is_firm(token: "Token") -> bool:
        if lemma(token) in lexicon.SERVICES or lemma(token) in ("company", "startup", "firm"):
            return True
        is_named = is_proper(token) and not children(token, "det", "poss")
        is_club = lemma(token) in ("club", "group", "gym", "team", "class", "society")
        return is_named and not is_club and not (after(say.verb, "for") or after(token, "for"))

    if say.has_happened:
        firms = _objects(say.verb) if lemma(say.verb) == "join" else after(say.verb, "at", "by")
        found = list(say.claims(Relation.WORKS_AT, firms, say.holds, only=is_firm))
        yield from found
        if found:
            yield from say.claims(Relation.IS_A, after(say.verb, "as"), say.holds, only=is_role)
        yield from _jobs(say, say.holds)


def _jobs(say: Saying, stance: Stance | None) -> Iterator[Claim]:
    """As in "a job at Acme"."""
    for job in _objects(say.verb):
        if lemma(job) in ("job", "position", "role", "internship"):
            firms = after(job, "at", "with") + after(say.verb, "at")
            yield from say.claims(Relation.WORKS_AT, firms, stance, only=is_employer)
            titles = after(job, "as") + after(say.verb, "as")
            yield from say.claims(Relation.IS_A, titles, stance, only=is_role)


def _leave(say: Saying) -> Iterator[Claim]:
    is_quit = say.verb.lower_ == "quit" and not say.clause.is_negated
    if not (say.has_happened or is_quit):
        return
    yield from _jobs(say, Stance.DENIES)
    left = [each for each in _objects(say.verb) + after(say.verb, "from", "by") if is_proper(each)]
    # The name alone doesn't tell a firm from a town, and denying what never held does no harm.
    yield from say.claims(Relation.WORKS_AT, left, Stance.DENIES)
    if lemma(say.verb) == "leave" and not has_child(say.verb, "morning", "today", "at"):
        yield from say.claims(Relation.LIVES_IN, left, Stance.DENIES, only=say.sentence.is_place)


def _is_usable(token: "Token") -> bool:
    if is_tool(token) or is_proper(token) or token.lower_ in ("it", "them"):
        return True
    return not _is_abstract(token) and not after(token, "of") and not has_child(token, "my", "the")


def _use(say: Saying) -> Iterator[Claim]:
    if children(say.verb, "auxpass"):
        return
    things = _objects(say.verb)
    if say.clause.time == Time.PAST and not say.clause.is_negated:
        yield from say.claims(Relation.USES, things, say.holds, only=is_tool, confidence=IMPLIED)
    yield from say.claims(Relation.USES, things, say.habit, only=_is_usable)
    beside = [each for host in (say.verb, *things) for each in after(host, "with", "on", "and")]
    if say.habit != Stance.DENIES:
        yield from say.claims(Relation.USES, beside, say.habit, only=is_tool)
    rejected = [
        each
        for of in say.verb.subtree
        if of.lower_ == "of" and has_child(of, "instead")
        for each in children(of, "pobj")
    ]
    if say.habit == say.holds:
        yield from say.claims(Relation.USES, rejected, Stance.DENIES, only=_is_usable)


def _choose(say: Saying) -> Iterator[Claim]:
    if say.has_happened:
        yield from say.claims(Relation.USES, _objects(say.verb), say.holds, only=is_tool)


def _drop(say: Saying) -> Iterator[Claim]:
    if say.has_happened:
        yield from say.claims(Relation.USES, _objects(say.verb), Stance.DENIES, only=_is_usable)


def _build(say: Saying) -> Iterator[Claim]:
    def is_work(token: "Token") -> bool:
        return lemma(token) in lexicon.PROJECTS or (is_proper(token) and not is_tool(token))

    verb, clause = say.verb, say.clause
    things = _objects(verb)
    is_steady = lemma(verb) in ("maintain", "run", "lead", "manage")
    made = [each for each in things if is_work(each) or given_name(each)]
    if clause.is_ongoing or is_steady:
        yield from _making(say, made, say.habit)
    elif say.has_happened:
        yield from _clients(say, things)
    stance = say.holds if say.has_happened else say.habit
    means = things + [each for host in (verb, *things) for each in after(host, "in", "with", "on")]
    means += [each for host in (verb, *things) for each in _using(host)]
    yield from say.claims(Relation.USES, means, stance, only=is_tool)


def _using(host: "Token") -> list["Token"]:
    return [each for verb in host.rights if verb.lower_ == "using" for each in _objects(verb)]


def _making(say: Saying, things: list["Token"], stance: Stance | None) -> Iterator[Claim]:
    nouns = [given_name(each) or each for each in things if each.pos_ != "VERB"]
    yield from say.claims(Relation.WORKS_ON, nouns, stance, only=lambda it: it.pos_ != "VERB")
    if stance == say.holds:
        yield from _clients(say, things)
        means = [each for host in (say.verb, *things) for each in _using(host)]
        yield from say.claims(Relation.USES, means, stance, only=is_tool)


def _clients(say: Saying, things: list["Token"]) -> Iterator[Claim]:
    for thing in things[:1]:
        work = say.mention(given_name(thing) or thing, Relation.WORKS_ON)
        if not work and lemma(thing) in lexicon.PROJECTS:
            work = say.subject
        for buyer in after(thing, "for") + after(say.verb, "for"):
            is_client = lemma(buyer) in ("client", "customer")
            named = given_name(buyer) if is_client else buyer
            if not work or not named or not person(say.sentence, named):
                continue
            is_told = is_client or any(lemma(each) == "client" for each in buyer.subtree)
            if is_told or (lemma(thing) in lexicon.PROJECTS and not say.sentence.is_place(named)):
                if say.has_happened and work != say.subject:
                    yield Claim(say.subject, Relation.WORKS_ON, work, Stance.AFFIRMS, IMPLIED)
                of_work = replace(say, subject=work)
                yield from of_work.claims(Relation.BUILT_FOR_CLIENT, [named], say.holds)


def _liked(verb: "Token") -> list["Token"]:
    if verb.dep_ == "relcl":
        return (
            [verb.head]
            if any(t.lower_ in ("which", "that") for t in children(verb, "dobj"))
            else []
        )
    return (_objects(verb) or children(verb, "xcomp"))[:1] + after(verb, "for") * (
        lemma(verb) == "care"
    )


def _is_taste(token: "Token") -> bool:
    """Not "the way you put it", nor "the colours in it"."""
    if token.i and token.nbor(-1).lower_ in lexicon.VAGUE_NOUNS and token.is_title:
        return False  # "I love the idea Ana!"
    if is_proper(token) or token.pos_ == "VERB":
        return True
    if has_child(token, "the") and (has_child(token, "all") or _is_abstract(token)):
        return False
    return not children(token, "relcl", "acl") and not after(token, "of")


def _like(say: Saying) -> Iterator[Claim]:
    word, clause = lemma(say.verb), say.clause
    things = _liked(say.verb)
    if not clause.is_negated:
        if word not in ("stand", "bear", "care"):
            yield from say.claims(Relation.LIKES, things, say.habit, only=_is_taste)
    elif say.habit:
        is_over = any(each.lower_ in ("anymore", "longer") for each in say.verb.subtree)
        if word in ("prefer", "love", "adore") or (
            is_over and not has_child(say.verb, "do", "does")
        ):
            yield from say.claims(Relation.LIKES, things, Stance.DENIES)
        else:
            yield from say.claims(Relation.DISLIKES, things, say.holds, only=_is_taste)


def _dislike(say: Saying) -> Iterator[Claim]:
    things = _liked(say.verb)
    if not any(lemma(each) in ("say", "admit", "ask", "bother", "break") for each in things):
        yield from say.claims(Relation.DISLIKES, things, say.habit)


def _practise(say: Saying) -> Iterator[Claim]:
    """Someone who plays chess or goes hiking does it by choice."""
    word = lemma(say.verb)
    if say.clause.time == Time.PRESENT and not say.clause.is_negated and say.verb.tag_ != "VBG":
        things = children(say.verb, "dobj", "xcomp", "advcl") + after(say.verb, "to") * (
            word == "listen"
        )
        yield from say.claims(
            Relation.LIKES,
            things,
            say.holds,
            only=lambda it: (
                it.lower_ in lexicon.PASTIMES
                or (
                    word not in ("go", "do")
                    and it.pos_ != "VERB"
                    and not has_child(it, "a", "an", "my")
                )
            ),
            confidence=IMPLIED,
        )


def _is_abstract(noun: "Token") -> bool:
    return lemma(noun) in lexicon.ABSTRACT_NOUNS or lemma(noun).endswith(_ABSTRACT_ENDINGS)


def _is_owned(noun: "Token") -> bool:
    word = lemma(noun)
    if word in lexicon.BELONGINGS or word in lexicon.FAMILY or word in lexicon.CONDITIONS:
        return True
    if is_tool(noun):
        return False
    is_counted = has_child(noun, "a", "an") or children(noun, "nummod")
    is_qualified = children(noun, "prep", "relcl") or (
        children(noun, "acl") and not given_name(noun)
    )
    return bool(is_counted) and not is_qualified and not _is_abstract(noun)


def _have(say: Saying) -> Iterator[Claim]:
    verb, clause = say.verb, say.clause
    things = _objects(verb)
    is_got = lemma(verb) == "get"
    if is_got and not say.has_happened:
        return
    stance = say.holds if is_got else say.habit
    yield from _jobs(say, stance)
    for thing in things:
        yield from named_pet(say.subject, thing) if stance == say.holds else ()
        if lemma(thing) in ("passion", "love", "liking", "weakness", "fondness"):
            yield from say.claims(Relation.LIKES, after(thing, "for") + after(verb, "for"), stance)
        if lemma(thing) in ("fear", "phobia"):
            yield from say.claims(Relation.DISLIKES, after(thing, "of"), stance)
        if lemma(thing) in lexicon.PEOPLE and stance == say.holds and not is_got:
            yield from acquaintance(say, thing) if given_name(thing) else ()
        if lemma(thing) in lexicon.TROUBLES or (
            thing.lower_ == "time" and has_child(thing, "hard")
        ):
            causes = after(thing, "with") + after(verb, "with") + children(thing, "acl")
            yield from say.claims(Relation.STRUGGLES_WITH, causes, stance)
    yield from say.claims(
        Relation.STRUGGLES_WITH, things, stance, only=lambda it: lemma(it) in lexicon.AILMENTS
    )
    if is_got and clause.time == Time.PAST:
        yield from say.claims(
            Relation.HAS, things, stance, only=lambda it: lemma(it) in lexicon.BELONGINGS
        )
    elif not clause.is_ongoing:
        yield from say.claims(Relation.HAS, things, stance, only=_is_owned)


def _own(say: Saying) -> Iterator[Claim]:
    yield from say.claims(Relation.HAS, _objects(say.verb), say.state)


def _drive(say: Saying) -> Iterator[Claim]:
    yield from say.claims(Relation.HAS, _objects(say.verb), say.habit, only=_is_owned)


def _buy(say: Saying) -> Iterator[Claim]:
    if say.has_happened and not children(say.verb, "dative") and not after(say.verb, "for"):
        things = _objects(say.verb)
        yield from say.claims(Relation.USES, things, say.holds, only=is_tool)
        yield from say.claims(Relation.HAS, things, say.holds, only=_is_owned)
        for thing in things:
            yield from named_pet(say.subject, thing)


def _sell(say: Saying) -> Iterator[Claim]:
    if say.has_happened:
        yield from say.claims(Relation.HAS, _objects(say.verb), Stance.DENIES)


def _know(say: Saying) -> Iterator[Claim]:
    things = _objects(say.verb) + after(say.verb, "with")
    stance = (say.holds if say.has_happened else None) if lemma(say.verb) == "meet" else say.habit
    yield from say.claims(Relation.KNOWS, things, stance, only=lambda it: person(say.sentence, it))


def _struggle(say: Saying) -> Iterator[Claim]:
    causes = after(say.verb, "with", "from") or children(say.verb, "xcomp")
    yield from say.claims(Relation.STRUGGLES_WITH, causes, say.habit)


def _learn(say: Saying) -> Iterator[Claim]:
    if say.clause.is_ongoing or (lemma(say.verb) == "study" and say.clause.time == Time.PRESENT):
        things = _objects(say.verb) + after(say.verb, "about")
        yield from say.claims(Relation.EXPRESSED_INTEREST, things, say.habit)


def _tend(say: Saying) -> Iterator[Claim]:
    for claim in say.claims(Relation.EXHIBITS, children(say.verb, "xcomp"), say.habit):
        yield replace(claim, object=replace(claim.object, name=f"tendency {claim.object.name}"))


def _become(say: Saying) -> Iterator[Claim]:
    if say.has_happened:
        yield from roles(say, children(say.verb, "attr"), say.holds)


_RULES: dict[str, Rule] = {
    "be": being,
    "become": _become,
    "live reside base": _live,
    "move relocate settle": _move,
    "switch migrate replace upgrade": _switch,
    "work employ intern": _work,
    "join start hire accept land": _join,
    "leave quit resign fire lay retire lose": _leave,
    "use": _use,
    "choose pick install": _choose,
    "drop ditch abandon uninstall": _drop,
    "build develop create design write implement maintain run lead manage code program deploy "
    "integrate": _build,
    "like love enjoy adore prefer stand bear care": _like,
    "hate dislike detest loathe despise": _dislike,
    "play go do watch listen collect": _practise,
    "have get": _have,
    "own": _own,
    "drive": _drive,
    "buy purchase adopt rescue": _buy,
    "sell": _sell,
    "know meet": _know,
    "struggle suffer": _struggle,
    "learn study": _learn,
    "tend": _tend,
}
RULES = {verb: rule for verbs, rule in _RULES.items() for verb in verbs.split()}
