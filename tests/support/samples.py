"""Small model-labelled sets: sources, each with summaries that are true of it and false of it."""

from typing import NamedTuple


class Sample(NamedTuple):
    document: str
    true: list[str]
    false: list[str]


NEWS = {
    "numbers and units": Sample(
        "Halvern Foods opened a depot in Ostrey on 4 May. The depot cost $2.5m and employs twelve "
        "drivers. Its lorries cover 300 kilometres a day. Sales rose by 8% to 41,000 crates.",
        [
            "The depot cost 2.5 million dollars.",
            "The depot employs 12 drivers.",
            "Sales rose by 8 percent to more than 40,000 crates.",
        ],
        [
            "The depot cost $2.5bn and employs twelve drivers.",
            "The depot cost €2.5m and employs twelve drivers.",
            "The depot cost $2.5m and employs eight drivers.",
            "Its lorries cover 300 miles a day.",
            "Halvern Foods opened a depot in Ostrey on 4 June.",
            "Sales fell by 8% to 41,000 crates.",
        ],
    ),
    "names, roles and negation": Sample(
        "Marrow Bank sued Pellin Homes over an unpaid loan. The tenant blamed the landlord for the "
        "leak. Judge Oda Renn did not allow cameras in the court. Tomas Weil and Ida Brandt gave "
        "evidence on Monday. The hearing is open to the public.",
        [
            "Pellin Homes was sued by Marrow Bank.",
            "Ida Brandt and Tomas Weil gave evidence on Monday.",
            "Cameras were not allowed in the court.",
        ],
        [
            "Pellin Homes sued Marrow Bank over an unpaid loan.",
            "The landlord blamed the tenant for the leak.",
            "Judge Oda Renn allowed cameras in the court.",
            "Judge Ida Brandt did not allow cameras in the court.",
            "The hearing isn't open to the public.",
        ],
    ),
    "pronouns and distant evidence": Sample(
        "Nuala Ferris is the only baker in Coldharbour. The village lies on a tidal river. Its "
        "church dates from 1320. Buses come twice a day. Rhea Santos runs the boatyard. She built "
        "the new ferry. Visitors like the oysters. In June the village's baker won a national "
        "prize.",
        [
            "Nuala Ferris won a national prize in June.",
            "Rhea Santos runs the boatyard. She built the new ferry.",
            "Rhea Santos built the new ferry.",
        ],
        [
            "Nuala Ferris is the only baker in Coldharbour. She built the new ferry.",
            "Rhea Santos won a national prize in June.",
        ],
    ),
}

SPEECH_AND_CONTRACTS = {
    "support call": Sample(
        "Agent: Thanks for calling Brightline. How can I help?\n"
        "Customer: My router keeps dropping the connection. I have restarted it three times.\n"
        "Agent: I'll send you a new router. It will arrive on Tuesday.\n"
        "Agent: Sorry, actually it will arrive on Thursday.\n"
        "Customer: Will I have to pay for it?\n"
        "Agent: No, the replacement is free.\n"
        "Customer: Good. I'll post the old one back tomorrow.",
        [
            "The customer's router keeps dropping the connection.",
            "The agent will send a new router.",
            "The new router will arrive on Thursday.",
            "The customer does not have to pay for the replacement.",
        ],
        [
            "The new router will arrive on Tuesday.",
            "The agent has restarted the router three times.",
            "The customer will have to pay for the replacement.",
            "The agent offered a refund.",
        ],
    ),
    "meeting": Sample(
        "[00:01] Priya: The launch budget is 40,000 pounds. I'll write the press release.\n"
        "[00:20] Marek: I think we should delay the launch until April.\n"
        "[00:31] Priya: I disagree. March is better for us.\n"
        "[00:45] Lena: Can someone book the venue?\n"
        "[00:50] Marek: I'll do that today.\n"
        "[01:10] Lena: The printer has the new logo. Legal has not approved the slogan yet.\n"
        "[01:30] Priya: One correction, the launch budget is 45,000 pounds.",
        [
            "Priya will write the press release.",
            "Marek wants to delay the launch until April.",
            "Marek will book the venue.",
            "The launch budget is 45,000 pounds.",
        ],
        [
            "Marek will write the press release.",
            "Priya wants to delay the launch until April.",
            "Lena will book the venue.",
            "The launch budget is 40,000 pounds.",
            "Legal has approved the slogan.",
        ],
    ),
    "contract": Sample(
        "LEASE AGREEMENT\n\n"
        "1. Rent\nThe Tenant shall pay rent of $1,200 per month to the Landlord.\n\n"
        "2. Repairs\nThe Landlord shall pay for all repairs, except for damage caused by the "
        "Tenant.\n\n"
        "3. Termination\nEither party may end this lease with 60 days' written notice. This right "
        "does not apply during the first six months.\n\n"
        "4. Pets\nThe Tenant may not keep pets unless the Landlord agrees in writing.",
        [
            "The Tenant pays $1,200 a month in rent.",
            "The Landlord pays for repairs unless the Tenant caused the damage.",
            "After the first six months, either party may end the lease with 60 days' notice.",
            "The Tenant needs the Landlord's written agreement to keep pets.",
        ],
        [
            "The Landlord shall pay rent of $1,200 per month to the Tenant.",
            "The Landlord pays for damage caused by the Tenant.",
            "Either party may end the lease at any time with 60 days' notice.",
            "The Tenant may never keep pets.",
            "Either party may end this lease with 30 days' written notice.",
        ],
    ),
}
