_FACTS = [
    ("Leeds", "council", "two", "libraries"),
    ("Cardiff", "charity", "three", "shelters"),
    ("Bristol", "museum", "four", "galleries"),
    ("Glasgow", "hospital", "five", "wards"),
    ("Oxford", "college", "six", "kitchens"),
    ("Dublin", "airport", "seven", "gates"),
    ("Belfast", "bank", "eight", "branches"),
    ("London", "brewery", "nine", "pubs"),
    ("Paris", "railway", "ten", "stations"),
    ("Madrid", "army", "eleven", "camps"),
    ("Berlin", "zoo", "twelve", "enclosures"),
    ("Boston", "church", "twenty", "halls"),
]


def rows():
    return [
        {
            "id": city,
            "document": f"Money is short in {city} this year. The {owner} said so on Friday. "
            f"It has closed {count} {things}, and nobody knows when they will open again.",
            "summary": f"The {owner} in {city} has closed {count} {'small ' * (n % 2)}{things}.",
        }
        for n, (city, owner, count, things) in enumerate(_FACTS)
    ]
