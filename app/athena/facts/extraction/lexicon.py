"""Classes of English nouns and adjectives, by their base forms."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WOMEN = words("""
    mother mom mum mommy mama stepmother stepmom sister daughter wife girlfriend fiancee fiancée
    aunt niece grandmother grandma granny granddaughter
""")
MEN = words("""
    father dad daddy stepfather stepdad brother son husband hubby boyfriend fiance fiancé uncle
    nephew grandfather grandpa grandson
""")
FAMILY = WOMEN | MEN | words("partner spouse child kid sibling cousin twin grandchild grandkid")
PEOPLE = FAMILY | words("""
    friend buddy pal colleague coworker worker teammate classmate roommate flatmate housemate
    neighbor neighbour boss manager supervisor mentor mentee advisor adviser coach teacher tutor
    professor student doctor dentist therapist lawyer accountant landlord client customer assistant
    cofounder founder collaborator editor agent producer director lead intern parent family ex
""")
PETS = words("""
    pet dog puppy pup cat kitten kitty rabbit bunny hamster gerbil ferret rat mouse parrot parakeet
    bird canary goldfish turtle tortoise lizard gecko snake frog horse pony goat sheep cow pig
    chicken hen duck labrador retriever poodle terrier beagle bulldog husky collie spaniel pug
    chihuahua dachshund corgi doggy doggie pitbull rottweiler doberman dalmatian shepherd tabby
""")
HOMES = words("""
    house apartment flat condo cottage cabin bungalow villa mansion townhouse loft farm ranch
""")
CAR_MAKES = words("""
    audi bmw chevy chevrolet ferrari fiat ford honda hyundai jaguar jeep kia lexus mazda mercedes
    nissan porsche subaru tesla toyota volkswagen volvo
""")
# "My" before one of these says that its speaker has one; "my day" and "my point" say nothing.
BELONGINGS = (
    PETS
    | HOMES
    | CAR_MAKES
    | words("""
    car truck van minivan suv jeep sedan convertible motorcycle motorbike bike bicycle scooter boat
    yacht kayak canoe camper rv trailer tractor skateboard surfboard snowboard garden yard backyard
    pool garage greenhouse laptop computer pc macbook iphone ipad tablet camera drone console xbox
    playstation printer telescope treadmill guitar piano violin cello drum flute ukulele saxophone
    trumpet business company startup shop store restaurant bakery cafe studio salon blog podcast
    tattoo aquarium iguana chinchilla hedgehog spider tarantula donkey llama alpaca motorhome pickup
    moped jet plane phone smartphone television tv stereo turntable kindle banjo bass harp clarinet
    purse handbag necklace bracelet earring boot sneaker jacket doll trophy medal rifle gun
    glasses sunglasses wheelchair harley cadillac corvette mustang camaro prius lamborghini
""")
)
CONDITIONS = words("""
    allergy asthma diabetes arthritis migraine adhd autism dyslexia epilepsy cancer eczema disease
    disorder syndrome intolerance degree diploma phd doctorate mba license licence mortgage
""")
AILMENTS = words("anxiety depression insomnia burnout addiction phobia")
TROUBLES = words("trouble problem issue difficulty")
WORKPLACES = words("""
    company firm startup agency bank hospital clinic school university college library museum store
    shop bookstore supermarket restaurant cafe bar bakery hotel factory plant warehouse lab
    laboratory studio salon gym office farm zoo airport pharmacy church charity nonprofit government
    station center centre shelter mall diner grocery theater theatre casino daycare dealership mill
    prison resort spa nursery newspaper club
""")
SERVICES = words("army navy military marine marines police force")
PROJECTS = words("""
    project app application website site webapp service microservice api backend frontend dashboard
    platform tool library framework plugin extension bot chatbot game engine pipeline system tracker
    portal prototype database server compiler parser cli wiki model portfolio novel book screenplay
    script thesis dissertation paper essay album film documentary podcast blog startup business
    campaign course resume migration integration feature module store shop
""")
OCCUPATIONS = words("""
    accountant actor actress admin administrator adviser advisor analyst architect artist assistant
    athlete attorney author baker banker barber barista bartender beginner builder butcher carpenter
    cashier ceo cfo chef cleaner clerk coach coder consultant contractor cook counsellor counselor
    cto dancer dentist designer detective dev developer director doctor driver editor electrician
    engineer entrepreneur executive farmer firefighter founder cofounder freelancer freshman
    gardener graduate guard hairdresser instructor intern janitor judge lawyer lead lecturer manager
    mechanic midwife model nanny nurse officer operator owner painter paramedic photographer pilot
    plumber poet priest producer professor programmer ranger realtor recruiter reporter researcher
    retiree sailor salesman secretary singer soldier student supervisor surgeon teacher teller
    trainer translator tutor undergraduate vet veteran volunteer waiter waitress worker writer
    employee associate stylist filmmaker screenwriter runner swimmer gamer vegan introvert extrovert
    widow widower immigrant mother mom mum father dad parent grandmother grandfather teenager woman
    man native
""")
TRAITS = words("""
    shy introverted extroverted outgoing impatient patient stubborn organized organised disorganized
    punctual forgetful curious creative competitive ambitious cautious meticulous optimistic
    pessimistic lazy clumsy messy frugal adventurous athletic religious analytical indecisive
    perfectionistic talkative diabetic dyslexic autistic deaf blind colorblind bilingual oriented
    handed intolerant
""")
PASTIMES = words("""
    hiking camping fishing hunting swimming surfing skiing snowboarding skating running jogging
    cycling biking climbing sailing kayaking dancing bowling shopping knitting sewing painting
    drawing baking cooking gardening reading yoga golf tennis football soccer basketball baseball
    diving writing traveling travelling volleyball hockey rugby cricket chess poker photography
    singing pilates karate gymnastics ballet archery pottery woodworking crafts puzzles
""")
TOOLS = words("""
    python java javascript typescript go golang rust ruby php swift kotlin scala elixir haskell c
    c++ c# sql html css bash zsh react vue angular svelte django flask fastapi rails spring laravel
    node nodejs node.js postgres postgresql mysql sqlite mongodb redis kafka elasticsearch graphql
    docker kubernetes terraform ansible nginx linux ubuntu debian macos windows git github gitlab
    aws azure gcp vim neovim emacs vscode jira slack notion figma excel photoshop pytorch tensorflow
    numpy pandas pytest jest webpack vite npm yarn pnpm tailwind bootstrap
""")
TIMES = words("""
    time moment second minute hour day night week weekend weekday month year decade morning
    afternoon evening today tonight tomorrow yesterday while past future monday tuesday wednesday
    thursday friday saturday sunday january february march april june july august september october
    november december
""")
# Alone, these name nothing that could be looked up later.
VAGUE_NOUNS = TIMES | words("""
    thing stuff one lot bit kind sort type way part piece couple bunch ton number amount variety mix
    combination rest other all both some any none much more most everything something anything
    nothing idea thought point question answer reason fact case example chance option choice
    approach method strategy technique solution plan step tip advice suggestion feedback information
    info detail issue problem trouble difficulty error bug challenge situation process result
    experience feeling sense look sound vibe energy feel life world place area spot side end goal
    dream journey progress work job task project code app application tool feature system setup
    version library framework function change difference balance pic picture photo shot view person
    guy folk fun luck support help effort opportunity name word topic subject aspect concept mind
    heart hand head lol haha though too thanks yes no ok okay taste smell color colour home own
    texture freedom connection impact influence resource collection instrument integration layout
    favorite favourite fave fav hobby passion activity content data structure format logic pair
""")
ABSTRACT_NOUNS = VAGUE_NOUNS | words("""
    deadline meeting appointment interview call date class exam test session event trip party show
    break rest nap breakfast lunch dinner meal drink chat talk blast clue doubt concern hope faith
    fear memory story news secret surprise habit tendency knack weakness love interest list schedule
    budget draft total limit target score rate table column field file page form route endpoint
    model component script method class object array variable button section back power right
    control access grasp background history impact effect role purpose voice freedom strength gig
    match game competition performance presentation workshop conference offer say shot go
""")
# Left out of a name: they judge the thing or count it, and don't say which it is.
PASSING_ADJECTIVES = words("""
    new old good great nice cool awesome amazing lovely beautiful wonderful fantastic cute adorable
    sweet little big huge favorite favourite fave fav own other same few several many much more most
    such whole entire first last next latest current recent previous former simple basic certain
    specific particular different various real actual best better perfect incredible super only
    close dear main usual existing following special fun interesting exciting bad terrible awful
    custom pretty proud happy lucky serious total multiple
""")
# A title or a name may follow one of these: "the band Queen", "the color blue".
CATEGORIES = words("song band movie film book show game color colour singer team season food sport")
PRAISE = words("delicious yummy tasty best")
SCORN = words("gross disgusting nasty revolting awful horrible terrible boring overrated worst")
