"""The rule for each verb, by its base form."""

from athena.facts.extraction import having, making, tastes, whereabouts
from athena.facts.extraction.copulas import being
from athena.facts.extraction.rules import Rule

_RULES: dict[str, Rule] = {
    "be": being,
    "become": having.become,
    "live reside base": whereabouts.live,
    "move relocate settle": whereabouts.move,
    "switch migrate replace upgrade": making.switch,
    "work employ intern": whereabouts.work,
    "join start hire accept land": whereabouts.join,
    "leave quit resign fire lay retire lose": whereabouts.leave,
    "use": making.use,
    "choose pick install": making.choose,
    "drop ditch abandon uninstall": making.drop,
    "build develop create design write implement maintain run lead manage code program deploy "
    "integrate": making.build,
    "like love enjoy adore prefer stand bear care": tastes.like,
    "hate dislike detest loathe despise dread": tastes.dislike,
    "play go do watch listen collect read drink": tastes.practise,
    "paint draw dance swim hike surf ski knit sew bake "
    "sing hunt fish jog skate crochet": tastes.pursue,
    "eat": tastes.eat,
    "come": whereabouts.come,
    "avoid": tastes.avoid,
    "depend rely": making.depend,
    "have get": having.have,
    "own": having.own,
    "drive ride raise wear": having.drive,
    "buy purchase adopt rescue": having.buy,
    "sell": having.sell,
    "know meet": having.know,
    "struggle suffer": tastes.struggle,
    "learn study": tastes.learn,
    "tend": tastes.tend,
}
RULES = {verb: rule for verbs, rule in _RULES.items() for verb in verbs.split()}
