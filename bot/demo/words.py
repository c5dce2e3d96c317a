"""What the demo blog, a home-cooking site, is written from."""

FIRST_NAMES = """
    Ada Amir Bea Carlos Chen Dara Elif Emma Femi Greta Hana Hugo Ines Ivan Jonas Kira Lena Luca Maya Mateo
    Nadia Noah Olga Omar Priya Rosa Sam Sofia Tariq Uma Viktor Wen Yuki Zoe
""".split()
LAST_NAMES = """
    Abe Baker Berg Costa Diaz Evans Fischer Garcia Haddad Ito Jensen Khan Kim Lopez Meyer Moreau Novak
    Okafor Patel Rossi Silva Tanaka Walsh Young
""".split()

# Each with its weight.
COUNTRIES = {
    "United States": 30,
    "Germany": 16,
    "India": 14,
    "Brazil": 10,
    "France": 9,
    "Japan": 7,
    "Kenya": 4,
}
SOURCES = {"search": 45, "referral": 25, "social": 20, "podcast": 10}
PLANS = {("free", 0): 75, ("monthly", 500): 18, ("yearly", 4800): 7}

DISHES = {
    "sourdough": ("baking", "vegan"),
    "focaccia": ("baking", "vegan"),
    "bagels": ("baking", "breakfast"),
    "cinnamon buns": ("baking", "dessert"),
    "lemon tart": ("baking", "dessert"),
    "brownies": ("baking", "dessert", "quick"),
    "tiramisu": ("dessert",),
    "pancakes": ("breakfast", "quick"),
    "shakshuka": ("breakfast", "spicy"),
    "granola": ("breakfast", "vegan"),
    "ramen": ("soup", "dinner"),
    "minestrone": ("soup", "vegan"),
    "laksa": ("soup", "spicy"),
    "dal": ("dinner", "vegan", "spicy"),
    "risotto": ("dinner",),
    "gnocchi": ("dinner",),
    "dumplings": ("dinner",),
    "fried rice": ("dinner", "quick"),
    "tacos": ("dinner", "quick", "spicy"),
    "falafel": ("vegan",),
    "hummus": ("vegan", "quick"),
    "kimchi": ("spicy",),
}
TITLES = (
    "{} for beginners",
    "{} on a budget",
    "{} for a crowd",
    "{} in a tiny kitchen",
    "{}, step by step",
    "A lighter take on {}",
    "The science of {}",
    "Five ways to ruin {}",
    "My grandmother's {}",
    "Getting {} right",
    "A weekend of {}",
    "Rethinking {}",
    "The case for homemade {}",
)
COMMENTS = (
    "Made this last night and it was gone in ten minutes.",
    "Can I freeze the leftovers?",
    "Mine took twice as long, but it was worth it.",
    "Is there a gluten-free version?",
    "Finally an explanation that makes sense. Thank you!",
    "Too salty for us. I'd use half next time.",
    "My kids asked for seconds.",
    "Could you add the amounts in grams?",
    "Third time making this, and it gets better each time.",
    "The photos really helped.",
    "Didn't work for me, sadly.",
    "Saved for Sunday.",
)
