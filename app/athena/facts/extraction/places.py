"""Well-known places, which the parser misses when they are written in lower case."""

import re

# Names that are also common words, such as Turkey and Nice, are left to the parser.
_PLACES = """
    Afghanistan, Algeria, Argentina, Australia, Austria, Bangladesh, Belgium, Bolivia, Brazil,
    Bulgaria, Cambodia, Canada, Chile, China, Colombia, Costa Rica, Croatia, Cuba, Czechia, Denmark,
    Ecuador, Egypt, England, Estonia, Ethiopia, Finland, France, Germany, Ghana, Greece, Hungary,
    Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel, Italy, Jamaica, Japan, Kenya, Korea,
    Latvia, Lithuania, Malaysia, Mexico, Morocco, Nepal, Netherlands, New Zealand, Nigeria, Norway,
    Pakistan, Peru, Philippines, Poland, Portugal, Romania, Russia, Saudi Arabia, Scotland, Serbia,
    Singapore, Slovakia, South Africa, South Korea, Spain, Sweden, Switzerland, Taiwan, Thailand,
    Ukraine, United Kingdom, United States, Venezuela, Vietnam, Wales, America, Europe,
    Asia, Africa,

    Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida,
    Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland,
    Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada,
    New Hampshire, New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma,
    Oregon, Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah,
    Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming, Alberta, Ontario, Quebec,

    Amsterdam, Athens, Atlanta, Auckland, Austin, Baltimore, Bangalore, Bangkok, Barcelona, Beijing,
    Berlin, Boston, Brooklyn, Brussels, Budapest, Buenos Aires, Cairo, Cape Town, Chicago,
    Copenhagen, Dallas, Delhi, Denver, Detroit, Dubai, Dublin, Edinburgh, Geneva, Hamburg, Helsinki,
    Hong Kong, Houston, Istanbul, Jakarta, Lagos, Las Vegas, Lisbon, London, Los Angeles, Madrid,
    Manchester, Manila, Melbourne, Miami, Milan, Montreal, Moscow, Mumbai, Munich, Nairobi,
    Nashville, New Orleans, Oslo, Paris, Philadelphia, Portland, Porto, Prague, Rome, San Diego,
    San Francisco, Seattle, Seoul, Shanghai, Stockholm, Sydney, Tokyo, Toronto, Vancouver, Vienna,
    Warsaw, Zurich, Albuquerque, Anchorage, Calgary, Cincinnati, Cleveland, Honolulu, Indianapolis,
    Kansas City, Louisville, Memphis, Milwaukee, Minneapolis, NYC, Oakland, Omaha, Orlando, Ottawa,
    Pittsburgh, Sacramento, Salt Lake City, San Antonio, San Jose, Tampa, Tucson, UK, USA
"""
_SPELLINGS = {name.strip().lower(): name.strip() for name in _PLACES.split(",")}
_PLACE = re.compile(rf"(?<![\w./-])(?:{'|'.join(_SPELLINGS)})(?![\w/-]|\.\w)")


def with_capitals(sentence: str) -> str:
    return _PLACE.sub(lambda place: _SPELLINGS[place[0]], sentence)


def is_known_place(name: str) -> bool:
    return name.lower() in _SPELLINGS
